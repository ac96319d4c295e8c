{{ config(enabled=adapter_enabled('mimic4')) }}

select
    subject_id as patient_id,
    gender,
    anchor_age,
    anchor_year,
    try_cast(substr(anchor_year_group, 1, 4) as integer) as first_real_year,
    {{ minutes('dod') }} as death_day_minute
from {{ source('mimic4', 'patients') }}
