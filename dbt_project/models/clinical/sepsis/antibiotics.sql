{{ config(materialized='sharded') }}

-- Each antibiotic order or dose. `marks_start` is a decision to treat: an order, or the first dose of a drug
-- that no timed order explains. A date-only order yields to such a dose on the same day.
with intervals as (
    select
        timeline_key, last_hour, start_minute, end_minute, precision_minutes, is_order, is_intravenous, code,
        origin, row_id
    from {{ ref('timeline_intervals') }}
    where concept = 'antibiotic' and rate > 0

    union all

    select
        spans.timeline_key,
        spans.last_hour,
        doses.event_minute - spans.start_minute,
        doses.event_minute - spans.start_minute,
        doses.precision_minutes,
        false,
        false,
        doses.code,
        doses.origin,
        doses.row_id
    from {{ ref('core_observations') }} as doses
    inner join {{ timelines_with_hours() }} as spans on doses.encounter_key = spans.encounter_key
    where {{ in_shard_of_timelines('spans.timeline_key') }} and doses.concept = 'antibiotic' and doses.value > 0
),

given as (
    select
        intervals.*,
        max(coalesce(end_minute, 60 * last_hour)) over (
            partition by timeline_key, code, is_order
            order by start_minute range between unbounded preceding and 1 preceding
        ) as earlier_end_minute
    from intervals
),

decisions as (
    select
        given.*,
        is_order or (
            coalesce(start_minute > earlier_end_minute + 1440, true)
            -- No timed order is running, or ended within the last day.
            and not exists (
                select 1 from given as orders
                where
                    orders.timeline_key = given.timeline_key
                    and orders.is_order
                    and orders.precision_minutes = 1
                    and orders.start_minute <= given.start_minute
                    and coalesce(orders.end_minute + 1440 >= given.start_minute, true)
            )
        ) as is_decision
    from given
)

select
    timeline_key,
    start_minute,
    -- The latest that it can have started.
    start_minute + precision_minutes - 1 as latest_minute,
    coalesce(end_minute, 60 * last_hour) as end_minute,
    precision_minutes,
    is_intravenous,
    -- A decision with only a date is not the start if one with a time falls on that day.
    is_decision and not exists (
        select 1 from decisions as timed
        where
            decisions.precision_minutes > 1
            and timed.timeline_key = decisions.timeline_key
            and timed.is_decision
            and timed.precision_minutes = 1
            and timed.start_minute >= decisions.start_minute
            and timed.start_minute < decisions.start_minute + decisions.precision_minutes
    ) as marks_start,
    code,
    origin,
    row_id
from decisions
