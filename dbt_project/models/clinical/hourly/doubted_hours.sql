{{ config(materialized='sharded') }}

-- One row per stay and hour in which silence about some concept is no zero, with a flag for each such concept.
with latest as (
    select * from {{ ref('latest_observations') }}
    where {{ in_shard() }} and concept in {{ concepts_where("kind = 'state'") }}
),

spans as (
    -- Its charting stopped, but nobody charted a stop.
    select stay_key, concept, to_hour + 1 as from_hour, in_doubt_to_hour as to_hour
    from latest

    union all

    -- A vasopressor with no name or no dose may be any of them.
    select latest.stay_key, concepts.concept, latest.from_hour, latest.in_doubt_to_hour
    from latest
    inner join {{ ref('all_concepts') }} as concepts on concepts.feed = 'infusions'
    where latest.concept in ('other_vasopressor', 'noted_cardiovascular')

    union all

    -- A row that we could not read may be of it.
    select
        stays.stay_key,
        concepts.concept,
        greatest(0, {{ hour_of('unread.known_minute - stays.start_minute') }}),
        least(
            stays.last_hour,
            {{ hour_of('greatest(unread.known_minute, unread.end_minute) - stays.start_minute') }}
            + case when unread.end_minute is not null then coalesce(concepts.carry_hours, 0) end
        )
    from {{ ref('unread_intervals') }} as unread
    inner join {{ ref('stay_spans') }} as stays on unread.encounter_key = stays.encounter_key
    inner join {{ ref('all_concepts') }} as concepts on unread.feed = concepts.feed
    where {{ in_shard('stays.stay_key') }}

    union all

    -- So may a fluid that is charted per kilogram, until a weight is entered.
    select
        intervals.stay_key,
        concepts.concept,
        greatest(0, {{ hour_of('intervals.known_minute') }}),
        least(
            intervals.last_hour,
            {{ hour_of('intervals.rate_known_minute') }} - 1,
            case when intervals.end_minute is not null then {{ hour_of('greatest(known_minute, end_minute)') }} end
        )
    from {{ ref('stay_intervals') }} as intervals
    inner join {{ ref('all_concepts') }} as concepts on concepts.feed = 'fluids'
    where intervals.kind = 'amount' and intervals.rate > 0 and intervals.rate_known_minute > intervals.known_minute
),

hours as (
    select stay_key, concept, {{ each_integer('from_hour', 'to_hour') }} as hour
    from spans
    where from_hour <= to_hour
)

select
    stay_key,
    hour
    {%- for concept in concepts_with_a_feed() %},
        max(case when concept = '{{ concept }}' then true end) as {{ concept }}
    {%- endfor %}
from hours
group by stay_key, hour
