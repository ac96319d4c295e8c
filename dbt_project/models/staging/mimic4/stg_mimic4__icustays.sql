{{ config(enabled=adapter_enabled('mimic4')) }}

select
    subject_id as patient_id,
    hadm_id as encounter_id,
    stay_id,
    first_careunit as care_unit,
    {{ minutes('intime') }} as start_minute,
    year(intime) as start_year,
    {{ minutes('outtime') }} as end_minute
from {{ source('mimic4', 'icustays') }}
