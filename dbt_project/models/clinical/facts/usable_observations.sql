{{ config(materialized='ephemeral') }}

-- The observations that have a value, less those of the plain measurements that no other fact is made from.
select encounter_key, concept, event_minute, known_minute, value, is_unverified, code, item, origin, row_id
from {{ ref('core_observations') }}
where
    {{ in_shard_of_encounters() }}
    and value is not null
    and (
        is_unverified
        or concept in {{ concepts_where(
            "kind != 'measurement' or family in ('neurology', 'respiratory') or concept in ('temperature', 'pao2')"
        ) }}
    )
