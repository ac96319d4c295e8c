{{ config(enabled=adapter_enabled('mimic3')) }}

select
    subject_id as patient_id,
    hadm_id as encounter_id,
    icustay_id as stay_id,
    first_careunit as care_unit,
    {{ minutes('intime') }} as start_minute,
    {{ minutes('outtime') }} as end_minute
from {{ source('mimic3', 'icustays') }}
