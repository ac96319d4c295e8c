{{ config(materialized='ephemeral') }}

-- A monitor's readings, less its artefacts. `is_input` marks the concepts that other facts are made from.
with readings as (
    select encounter_key, concept, event_minute, known_minute, value, code, item, origin, row_id
    from {{ ref('core_observations') }}
    where {{ in_shard_of_encounters() }} and is_unverified and value is not null
),

-- A channel is one signal, such as an arterial line's MAP. Its number is far quicker to sort by than its names.
channels as (
    select
        named.*,
        steps.step,
        named.concept in {{ input_concepts() }} as is_input,
        cast(row_number() over (order by named.concept, named.code, named.item, named.origin) as integer) as channel
    from (
        select distinct concept, code, item, origin
        from {{ ref('core_observations') }}
        where {{ in_shard_of_encounters() }} and is_unverified
    ) as named
    left join {{ ref('monitor_steps') }} as steps on named.concept = steps.concept
    where named.concept not in {{ concepts_where("kind = 'amount'") }}
),

-- How far each reading lies from its neighbours of the same quarter of an hour.
neighboured as (
    select
        readings.encounter_key,
        channels.channel,
        event_minute,
        known_minute,
        value,
        row_id,
        case when event_minute - lag(event_minute) over series <= 15 then value - lag(value) over series end as jump,
        {% for place, name in [(1, 'next'), (2, 'second')] %}
            case
                when lead(event_minute, {{ place }}) over series <= event_minute + 15
                    then (lead(value, {{ place }}) over series) - value
            end as {{ name }}_change,
        {% endfor %}
        lead(known_minute) over series as next_known_minute
    from readings
    inner join channels
        on
            readings.concept = channels.concept
            and readings.code = channels.code
            and readings.item is not distinct from channels.item
            and readings.origin = channels.origin
    window series as (partition by readings.encounter_key, channels.channel order by event_minute, value, known_minute)
)

-- A jump counts once the next reading holds it or goes further, and is known only then.
-- The first reading of a series is shown at once, and only hindsight can discard it.
select
    encounter_key,
    concept,
    event_minute,
    case when abs(jump) > step then greatest(known_minute, next_known_minute) else known_minute end as known_minute,
    value,
    origin,
    row_id,
    case when jump is null and least(abs(next_change), abs(second_change)) > step then 'known' end as only_clock,
    is_input
from neighboured
inner join channels on neighboured.channel = channels.channel
where (abs(jump) > step) is not true or abs(next_change) <= step or sign(next_change) = sign(jump)
