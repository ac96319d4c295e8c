{{ config(enabled=adapter_enabled('events')) }}

select
    source,
    stay_id,
    encounter_id,
    start_minute,
    end_minute,
    first_hour,
    is_timed,
    age_years,
    sex,
    care_unit,
    setting,
    admitted_at,
    time_zone,
    'stays' as origin,
    row_id,
    {{ rejected_by_source('rejection') }} as rejection
from {{ source('events', 'stays') }}
