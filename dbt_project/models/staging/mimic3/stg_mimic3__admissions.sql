{{ config(enabled=adapter_enabled('mimic3')) }}

select
    subject_id as patient_id,
    hadm_id as encounter_id,
    {{ minutes('admittime') }} as admit_minute,
    {{ minutes('dischtime') }} as discharge_minute,
    {{ minutes('deathtime') }} as death_minute,
    {{ minutes('edregtime') }} as emergency_start_minute,
    {{ minutes('edouttime') }} as emergency_end_minute,
    admission_type,
    admission_location,
    discharge_location,
    diagnosis,
    hospital_expire_flag
from {{ optional_source('mimic3', 'admissions', {'discharge_location': 'string', 'edouttime': 'timestamp'}) }}
