{{ config(enabled=adapter_enabled('mimic4')) }}

select
    row_id,
    hadm_id as encounter_id,
    'icd' || cast(icd_version as string) as code_system,
    icd_code as code
from {{ source('mimic4', 'procedures_icd') }}
