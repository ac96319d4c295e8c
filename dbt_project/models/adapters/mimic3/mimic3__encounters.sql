{{ config(enabled=adapter_enabled('mimic3')) }}

select
    'mimic3' as source,
    encounter_id,
    patient_id,
    admit_minute,
    discharge_minute,
    admit_minute as encounter_order,
    'admissions' as origin
from {{ ref('stg_mimic3__admissions') }}
