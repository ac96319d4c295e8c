{{ config(materialized='sharded') }}

-- Each hour on a vasopressor with a lactate above 2 mmol/L within 6 hours either side (Singer 2016).
-- Whether fluid resuscitation was adequate cannot be told from the record, and is assumed.
with facts as (
    select
        spans.timeline_key,
        facts.concept,
        {{ hour_of('facts.event_minute - spans.start_minute') }} as hour,
        facts.value
    from {{ ref('encounter_facts') }} as facts
    inner join {{ timelines_with_hours() }} as spans on facts.encounter_key = spans.encounter_key
    where
        {{ in_shard_of_encounters('facts.encounter_key') }}
        and facts.concept in ('lactate', 'vasopressor')
        and coalesce(facts.only_clock, 'event') = 'event'
        and facts.event_minute - spans.start_minute between -2000000 and 60 * greatest(spans.last_hour, 24)
),

hourly as (
    select timeline_key, concept, hour, max(value) as value_max
    from facts
    group by timeline_key, concept, hour
),

high_lactate_hours as (
    select timeline_key, hour as lactate_hour, {{ each_integer('hour - 6', 'hour + 6') }} as hour
    from hourly
    where concept = 'lactate' and value_max > 2
)

select distinct hourly.timeline_key, 60 * greatest(hourly.hour, high_lactate_hours.lactate_hour) as shock_minute
from hourly
inner join high_lactate_hours
    on hourly.timeline_key = high_lactate_hours.timeline_key and hourly.hour = high_lactate_hours.hour
where hourly.concept = 'vasopressor'
