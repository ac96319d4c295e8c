{{ config(enabled=adapter_enabled('mimic3')) }}

select
    row_id,
    hadm_id as encounter_id,
    'icd9' as code_system,
    icd9_code as code
from {{ source('mimic3', 'procedures_icd') }}
