{{ config(enabled=adapter_enabled('eicu')) }}

select
    treatmentid as row_id,
    patientunitstayid as stay_id,
    treatmentoffset as event_offset,
    treatmentstring as path
from {{ source('eicu', 'treatment') }}
