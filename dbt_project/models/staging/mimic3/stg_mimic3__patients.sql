{{ config(enabled=adapter_enabled('mimic3')) }}

select
    subject_id as patient_id,
    gender,
    {{ minutes('dob') }} as birth_minute,
    {{ minutes('dod') }} as death_day_minute
from {{ source('mimic3', 'patients') }}
