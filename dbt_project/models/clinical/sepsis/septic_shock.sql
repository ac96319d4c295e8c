{{ config(materialized='sharded') }}

-- Each hour on a vasopressor with a lactate above 2 mmol/L within 6 hours either side (Singer 2016).
-- Whether fluid resuscitation was adequate cannot be told from the record, and is assumed.
with hourly as (
    select stay_key, concept, {{ hour_of('event_minute') }} as hour, max(value) as value_max
    from {{ ref('facts') }}
    where concept in ('lactate', 'vasopressor') and coalesce(only_clock, 'event') = 'event'
    group by stay_key, concept, {{ hour_of('event_minute') }}
),

high_lactate_hours as (
    select stay_key, hour as lactate_hour, {{ each_integer('hour - 6', 'hour + 6') }} as hour
    from hourly
    where concept = 'lactate' and value_max > 2
)

select distinct hourly.stay_key, 60 * greatest(hourly.hour, high_lactate_hours.lactate_hour) as shock_minute
from hourly
inner join high_lactate_hours
    on hourly.stay_key = high_lactate_hours.stay_key and hourly.hour = high_lactate_hours.hour
where hourly.concept = 'vasopressor'
