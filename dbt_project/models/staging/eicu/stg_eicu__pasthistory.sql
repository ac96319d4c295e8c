{{ config(enabled=adapter_enabled('eicu')) }}

select
    pasthistoryid as row_id,
    patientunitstayid as stay_id,
    greatest(pasthistoryoffset, pasthistoryenteredoffset) as known_offset,
    pasthistorypath as path
from {{ source('eicu', 'pasthistory') }}
