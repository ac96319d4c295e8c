{{ config(materialized='ephemeral') }}

-- One row per interval and hour that it touches, from two days before the stay. An interval with no
-- end is still running.
with bounded as (
    select
        intervals.*,
        greatest({{ hour_of('start_minute') }}, -48) as from_hour,
        least({{ hour_of('end_minute') }}, last_hour) as to_hour
    from {{ ref('stay_intervals') }} as intervals
    where rate is not null
)

select bounded.*, {{ each_integer('from_hour', 'to_hour') }} as hour
from bounded
where from_hour <= to_hour
