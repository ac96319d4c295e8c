{{ config(enabled=adapter_enabled('eicu')) }}

select
    diagnosisid as row_id,
    patientunitstayid as stay_id,
    diagnosisoffset as known_offset,
    icd9code as codes,
    lower(diagnosispriority) as priority
from {{ source('eicu', 'diagnosis') }}
