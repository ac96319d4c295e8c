{{ config(enabled=sepsismart.adapter_enabled('hospital')) }}

select
    'hospital' as source,
    stay_id,
    -- Until the patient has left, the outcome is not known.
    case when left_at is not null then coalesce(died_at <= left_at, false) end as died_icu,
    died_at as death_time,
    'icu_stays' as origin,
    2 as part
from {{ sepsismart.extract('hospital', 'icu_stays') }}
