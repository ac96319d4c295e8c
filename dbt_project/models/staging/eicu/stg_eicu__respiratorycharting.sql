{{ config(enabled=adapter_enabled('eicu')) }}

select
    respchartid as row_id,
    patientunitstayid as stay_id,
    respchartoffset as event_offset,
    respchartentryoffset as known_offset,
    'respiratory:' || respchartvaluelabel as code,
    respchartvalue as value_text
from {{ source('eicu', 'respiratorycharting') }}
