{{ config(materialized='ephemeral') }}

-- One row per clock, stay and hour with urine, and the hours in which that urine gathered: those since the
-- entry before, or since admission. A silence of over 12 hours is no shift's total, so the entry stands
-- for its own hour.
with entries as (
    select
        clock,
        stay_key,
        hour,
        value_sum as volume,
        hour - greatest(0, lag(hour) over (partition by clock, stay_key order by hour)) as gap
    from {{ ref('hourly_observations') }}
    where {{ in_shard() }} and concept = 'urine_output' and hour > 0
)

select clock, stay_key, hour, volume, case when gap <= 12 then gap else 1 end as hours
from entries
