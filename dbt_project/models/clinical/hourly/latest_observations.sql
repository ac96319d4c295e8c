{{ config(materialized='sharded') }}

-- The hours through which each value is a concept's latest known one. An old draw that arrives after
-- a newer one never becomes the latest; any other is shown for at least the hour in which it arrives.
with successions as (
    select
        stay_key,
        concept,
        hour,
        last_minute,
        value_last,
        -- The first hour that brings a newer event, or the same one again. It may lie before this row's own.
        min(hour) over (
            partition by stay_key, concept order by last_minute desc, hour desc
            rows between unbounded preceding and 1 preceding
        ) as next_hour
    from {{ ref('hourly_observations') }}
    where {{ in_shard() }} and last_minute is not null and concept != 'vasopressor'
),

spans as (
    select
        successions.stay_key,
        successions.concept,
        successions.last_minute,
        successions.value_last,
        greatest(successions.hour, stays.first_hour) as from_hour,
        least(
            successions.next_hour - 1,
            stays.last_hour,
            greatest(successions.hour, cast(floor(successions.last_minute / 60.0) as integer) + concepts.carry_hours)
        ) as to_hour,
        -- A treatment that nobody stopped is neither on nor off from then, until a day of silence has passed.
        case
            when concepts.kind = 'state' and successions.value_last > 0
                then least(successions.next_hour - 1, stays.last_hour, floor(successions.last_minute / 60.0) + 24)
        end as in_doubt_to_hour
    from successions
    inner join {{ ref('all_concepts') }} as concepts on successions.concept = concepts.concept
    inner join {{ ref('stay_spans') }} as stays on successions.stay_key = stays.stay_key
)

select
    stay_key, concept, last_minute, value_last, from_hour, to_hour,
    cast(in_doubt_to_hour as integer) as in_doubt_to_hour
from spans
where from_hour <= to_hour

union all

-- The flag is on for exactly as long as one of its drugs is. These rows can overlap.
select stay_key, 'vasopressor', last_minute, {{ exact('1') }}, from_hour, to_hour, cast(in_doubt_to_hour as integer)
from spans
where from_hour <= to_hour and concept in {{ vasopressors() }} and value_last > 0
