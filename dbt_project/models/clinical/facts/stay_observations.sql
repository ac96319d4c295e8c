{{ config(materialized='sharded', meta={'most_passes': 8}) }}

{% set cited = concepts_where("in_scores or family = 'neurology' or concept = 'pao2'") %}
{% set amounts = concepts_where("kind = 'amount'") %}

-- An encounter's usable observations, once for each of its stays, in minutes from that stay's start.
with
{% for name, condition in [
    ('charted', 'not observations.is_unverified and observations.concept not in ' ~ amounts),
    ('volumes', 'observations.concept in ' ~ amounts),
    ('unverified', 'observations.is_unverified and observations.concept not in ' ~ amounts),
] %}
    {{ name }} as (
        select
            spans.stay_key,
            observations.concept,
            observations.event_minute - spans.start_minute as event_minute,
            observations.known_minute - spans.start_minute as known_minute,
            observations.value,
            observations.code,
            observations.item,
            observations.origin,
            observations.row_id
        from {{ ref('core_observations') }} as observations
        inner join {{ ref('stay_spans') }} as spans on observations.encounter_key = spans.encounter_key
        where
            {{ in_shard('spans.stay_key') }}
            and {{ condition }}
            and observations.value is not null
            and observations.event_minute - spans.start_minute <= 60 * greatest(spans.last_hour, 24)
            -- A time over ten years before the stay is a placeholder, such as 1900.
            and observations.event_minute - spans.start_minute > -3653 * 1440
    ),
{% endfor %}

-- One entry that was stored several times counts once: the first entered.
copies as (
    select
        volumes.*,
        row_number() over (
            partition by stay_key, concept, code, item, event_minute, value order by known_minute, row_id
        ) as copy_number
    from volumes
),

-- How far each of a monitor's readings lies from its neighbours of the same quarter of an hour.
neighboured as (
    select
        unverified.*,
        steps.step,
        case when event_minute - lag(event_minute) over series <= 15 then value - lag(value) over series end as jump,
        {% for place, name in [(1, 'next'), (2, 'second')] %}
            case
                when lead(event_minute, {{ place }}) over series - event_minute <= 15
                    then lead(value, {{ place }}) over series - value
            end as {{ name }}_change,
        {% endfor %}
        lead(known_minute) over series as next_known_minute
    from unverified
    left join {{ ref('monitor_steps') }} as steps on unverified.concept = steps.concept
    window series as (
        partition by unverified.stay_key, unverified.concept, unverified.code, unverified.item, unverified.origin
        order by event_minute, value, known_minute
    )
),

usable as (
    select stay_key, concept, event_minute, known_minute, value, origin, row_id, cast(null as string) as only_clock
    from charted

    union all

    select stay_key, concept, event_minute, known_minute, value, origin, row_id, null
    from copies
    where copy_number = 1

    union all

    -- A jump counts once the next reading holds it or goes further, and is known only then.
    -- The first reading of a series is shown at once, and only hindsight can discard it.
    select
        stay_key,
        concept,
        event_minute,
        case when abs(jump) > step then greatest(known_minute, next_known_minute) else known_minute end,
        value,
        origin,
        row_id,
        case when jump is null and least(abs(next_change), abs(second_change)) > step then 'known' end
    from neighboured
    where (abs(jump) > step) is not true or abs(next_change) <= step or sign(next_change) = sign(jump)
)

select
    stay_key,
    concept,
    event_minute,
    known_minute,
    value,
    only_clock,
    -- Only the inputs of SOFA are cited as evidence, and these two columns are a third of the cost.
    {% for column in ['origin', 'row_id'] %}
        case when concept in {{ cited }} then {{ column }} end as {{ column }}{{ ',' if not loop.last }}
    {% endfor %}
from usable
