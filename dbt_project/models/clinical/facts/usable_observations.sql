{{ config(materialized='ephemeral') }}

-- The observations that have a value, less those of the plain measurements that no other fact is made from.
select encounter_key, concept, event_minute, known_minute, value, is_unverified, code, item, origin, row_id
from {{ ref('core_observations') }}
where {{ in_shard_of_encounters() }} and value is not null and concept in {{ input_concepts() }}
