-- Each antibiotic order or dose. A date-only order yields to a dose that was timed on the same day.
with given as (
    select * from {{ ref('stay_intervals') }} where concept = 'antibiotic' and rate > 0
)

select
    stay_key,
    start_minute,
    -- The latest that it can have started.
    start_minute + precision_minutes - 1 as latest_minute,
    coalesce(end_minute, 60 * last_hour) as end_minute,
    precision_minutes,
    is_intravenous,
    not exists (
        select 1 from given as timed
        where
            given.precision_minutes > 1
            and timed.stay_key = given.stay_key
            and timed.precision_minutes = 1
            and timed.start_minute >= given.start_minute
            and timed.start_minute < given.start_minute + given.precision_minutes
    ) as marks_start,
    code,
    origin,
    row_id
from given
