{{ config(materialized='ephemeral') }}

-- An encounter's usable intervals, once for each of its timelines, in minutes from that timeline's start.
select
    spans.timeline_key,
    greatest(spans.last_hour, 24) as last_hour,
    intervals.concept,
    intervals.start_minute - spans.start_minute as start_minute,
    intervals.end_minute - spans.start_minute as end_minute,
    intervals.precision_minutes,
    intervals.rate,
    intervals.is_order,
    intervals.is_intravenous,
    intervals.code,
    intervals.origin,
    intervals.row_id
from {{ ref('core_intervals') }} as intervals
inner join {{ timelines_with_hours() }} as spans on intervals.encounter_key = spans.encounter_key
where
    {{ in_shard_of_timelines('spans.timeline_key') }}
    and intervals.status != 'rejected'
    and abs(intervals.start_minute - spans.start_minute) < {{ ten_years() }}
