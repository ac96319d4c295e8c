{{ config(materialized='ephemeral') }}

{% set amounts = concepts_where("kind = 'amount'") %}

-- The observations that other facts are made from, less copies and a monitor's artefacts. `is_as_stored` marks those
-- that neither rule can touch. One entry that was stored several times counts once: the first entered.
with copies as (
    select
        volumes.*,
        row_number() over {{ copies_of_a_volume() }} as copy_number
    from {{ ref('core_observations') }} as volumes
    where {{ in_shard_of_encounters() }} and value is not null and concept in {{ amounts }}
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
from {{ ref('core_observations') }}
where
    {{ in_shard_of_encounters() }}
    and value is not null
    and not is_unverified
    and concept in {{ input_concepts() }}
    and concept not in {{ amounts }}

union all

select encounter_key, concept, event_minute, known_minute, value, origin, row_id, null, false
from copies
where copy_number = 1

union all

select encounter_key, concept, event_minute, known_minute, value, origin, row_id, only_clock, false
from {{ ref('monitor_facts') }}
where is_input
