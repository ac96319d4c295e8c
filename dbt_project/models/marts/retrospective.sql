-- What is known only once the stay is over. Audits read it to show what such a leak is worth.
with ventilated as (
    select stay_key, count(distinct floor(event_minute / 1440.0)) as days
    from {{ ref('facts') }}
    where concept = 'ventilation' and value = 1 and event_minute >= 0
    group by stay_key
)

select
    stays.source,
    stays.stay_id,
    stays.icu_hours / 24 as icu_los_days,
    cast(stays.hospital_discharge_minute - stays.hospital_admission_minute as double) / 1440 as hospital_los_days,
    cast(coalesce(ventilated.days, case when feeds.has_ventilation then 0 end) as double) as ventilator_days,
    stays.stay_key
from {{ ref('stays') }} as stays
inner join {{ ref('stay_feeds') }} as feeds on stays.stay_key = feeds.stay_key
left join ventilated on stays.stay_key = ventilated.stay_key
