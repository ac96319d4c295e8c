{{ config(materialized='ephemeral') }}

{% set amounts = concepts_where("kind = 'amount'") %}

-- The usable observations, less copies and a monitor's artefacts. `is_as_stored` marks those that neither rule can
-- touch. One entry that was stored several times counts once: the first entered.
with copies as (
    select
        volumes.*,
        row_number() over {{ copies_of_a_volume() }} as copy_number
    from {{ ref('usable_observations') }} as volumes
    where concept in {{ amounts }}
),

-- How far each of a monitor's readings lies from its neighbours of the same quarter of an hour.
neighboured as (
    select
        unverified.*,
        steps.step,
        case when event_minute - lag(event_minute) over series <= 15 then value - lag(value) over series end as jump,
        {% for place, name in [(1, 'next'), (2, 'second')] %}
            case
                when lead(event_minute, {{ place }}) over series <= event_minute + 15
                    then (lead(value, {{ place }}) over series) - value
            end as {{ name }}_change,
        {% endfor %}
        lead(known_minute) over series as next_known_minute
    from {{ ref('usable_observations') }} as unverified
    left join {{ ref('monitor_steps') }} as steps on unverified.concept = steps.concept
    where unverified.is_unverified and unverified.concept not in {{ amounts }}
    window series as (
        partition by unverified.encounter_key, unverified.concept, unverified.code, unverified.item, unverified.origin
        order by event_minute, value, known_minute
    )
)

select
    encounter_key,
    concept,
    event_minute,
    known_minute,
    value,
    origin,
    row_id,
    cast(null as string) as only_clock,
    true as is_as_stored
from {{ ref('usable_observations') }}
where not is_unverified and concept not in {{ amounts }}

union all

select encounter_key, concept, event_minute, known_minute, value, origin, row_id, null, false
from copies
where copy_number = 1

union all

-- A jump counts once the next reading holds it or goes further, and is known only then.
-- The first reading of a series is shown at once, and only hindsight can discard it.
select
    encounter_key,
    concept,
    event_minute,
    case when abs(jump) > step then greatest(known_minute, next_known_minute) else known_minute end,
    value,
    origin,
    row_id,
    case when jump is null and least(abs(next_change), abs(second_change)) > step then 'known' end,
    false
from neighboured
where (abs(jump) > step) is not true or abs(next_change) <= step or sign(next_change) = sign(jump)
