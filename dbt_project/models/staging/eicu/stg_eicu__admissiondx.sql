{{ config(enabled=adapter_enabled('eicu')) }}

select
    admissiondxid as row_id,
    patientunitstayid as stay_id,
    admitdxenteredoffset as known_offset,
    admitdxpath as path
from {{ source('eicu', 'admissiondx') }}
