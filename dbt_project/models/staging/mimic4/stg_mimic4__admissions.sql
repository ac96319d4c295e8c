{{ config(enabled=adapter_enabled('mimic4')) }}

select
    subject_id as patient_id,
    hadm_id as encounter_id,
    {{ minutes('admittime') }} as admit_minute,
    year(admittime) as admit_year,
    {{ minutes('dischtime') }} as discharge_minute,
    {{ minutes('deathtime') }} as death_minute,
    admission_type,
    admission_location,
    discharge_location,
    hospital_expire_flag
from {{ optional_source('mimic4', 'admissions', {'discharge_location': 'string'}) }}
