{{ config(materialized='ephemeral') }}

-- One temperature charted in both scales counts once: the first entered.
with readings as (
    select
        observations.*,
        lag(value) over (partition by encounter_key, event_minute order by known_minute, value) as earlier_value
    from {{ ref('charted_facts') }} as observations
    where concept = 'temperature'
)

select encounter_key, concept, event_minute, known_minute, value, only_clock
from readings
where earlier_value is null or abs(value - earlier_value) > 0.1
