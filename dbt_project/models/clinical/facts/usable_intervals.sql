{{ config(materialized='ephemeral') }}

-- The intervals that were not rejected. One that we could not read is an event of its own, such as `unread_fluids`.
select
    intervals.encounter_key,
    intervals.concept,
    concepts.kind,
    intervals.start_minute,
    case when intervals.is_amount_only then intervals.start_minute else intervals.end_minute end as end_minute,
    intervals.known_minute,
    intervals.rate_known_minute,
    intervals.rate,
    intervals.volume,
    intervals.is_total,
    intervals.is_amount_only,
    intervals.origin,
    intervals.row_id
from {{ ref('core_intervals') }} as intervals
inner join {{ ref('all_concepts') }} as concepts on intervals.concept = concepts.concept
where {{ in_shard_of_encounters() }} and intervals.status != 'rejected'

union all

select
    encounter_key, concat('unread_', feed), 'event', start_minute, end_minute, known_minute, known_minute,
    {{ exact('1') }}, null, false, false, null, null
from {{ ref('unread_intervals') }}
where {{ in_shard_of_encounters() }}

union all

-- So is a fluid that is charted per kilogram, until a weight is entered.
select
    encounter_key, 'unread_fluids', 'event', start_minute,
    greatest(start_minute, least(end_minute, rate_known_minute - 1)),
    known_minute, known_minute, {{ exact('1') }}, null, false, false, null, null
from {{ ref('core_intervals') }}
where
    {{ in_shard_of_encounters() }}
    and rate > 0
    and rate_known_minute > known_minute
    and concept in {{ concepts_where("kind = 'amount'") }}
