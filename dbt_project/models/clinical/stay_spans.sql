{{ config(meta={'uncompared': ['shard']}) }}

-- One row per stay that has hours: which they are.
with stays as (
    select * from {{ ref('core_stays') }} where is_timed and problem is null
),

-- A stay with no end runs as far as its open record, or else to the latest observation before discharge.
open_ends as (
    select stays.stay_key, max(observations.known_minute) as end_minute
    from stays
    inner join {{ ref('core_observations') }} as observations on stays.encounter_key = observations.encounter_key
    inner join {{ ref('core_encounters') }} as encounters on stays.encounter_key = encounters.encounter_key
    where
        stays.end_minute is null
        and encounters.discharge_minute is not null
        and observations.known_minute <= least(
            encounters.discharge_minute, stays.start_minute + {{ var('longest_stay_days', 1000) }} * 1440
        )
    group by stays.stay_key
),

spans as (
    select
        stays.stay_key,
        stays.encounter_key,
        stays.source,
        stays.stay_id,
        stays.start_minute,
        stays.first_hour,
        greatest(
            stays.first_hour,
            {{ hour_of('coalesce(stays.end_minute, records.end_minute, open_ends.end_minute) - stays.start_minute') }}
        ) as last_hour
    from stays
    left join {{ ref('open_records') }} as records on stays.encounter_key = records.encounter_key
    left join open_ends on stays.stay_key = open_ends.stay_key
)

-- Nothing reads `shard`, but to drop it would change every definition_hash, and so refuse all saved models.
select
    spans.*,
    cast(floor(
        sum(last_hour) over (order by encounter_key) / {{ var('shard_hours', 240000) }}
    ) as integer) as shard
from spans
