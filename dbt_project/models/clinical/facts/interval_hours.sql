{{ config(materialized='ephemeral') }}

-- One row per interval with a rate, and hour of its encounter's clock that it touches. One with no end is still
-- running.
with bounded as (
    select
        intervals.*,
        clocks.origin as clock_origin,
        clocks.from_minute,
        clocks.to_minute,
        {{ hour_of('greatest(intervals.start_minute, clocks.from_minute + 1) - clocks.origin') }} as from_hour,
        {{ hour_of('least(intervals.end_minute, clocks.to_minute) - clocks.origin') }} as to_hour
    from {{ ref('usable_intervals') }} as intervals
    inner join {{ ref('encounter_clocks') }} as clocks
        on
            intervals.encounter_key = clocks.encounter_key
            and intervals.start_minute <= clocks.to_minute
            and coalesce(intervals.end_minute, 2147483647) > clocks.from_minute
    where intervals.rate is not null
),

hours as (
    select bounded.*, {{ each_integer('from_hour', 'to_hour') }} as hour
    from bounded
    where from_hour <= to_hour
)

select
    hours.*,
    greatest(clock_origin + 60 * (hour - 1), from_minute) as hour_start,
    least(clock_origin + 60 * hour, to_minute) as hour_end
from hours
