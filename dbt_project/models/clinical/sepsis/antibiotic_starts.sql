{{ config(materialized='sharded') }}

{% set half_day = 'case when precision_minutes > 1 then precision_minutes / 2 else 0 end' %}

-- The antibiotics that can begin a suspicion under each definition. Where it asks for a course, that is
-- the first dose of one that lasts long enough, or until death, with no gap over 24 hours.
with definitions as (
    select * from {{ ref('all_sepsis_definitions') }} where method = 'clinical'
),

given as (
    select definitions.definition, definitions.antibiotic_hours, antibiotics.*
    from {{ ref('antibiotics') }} as antibiotics
    inner join definitions on definitions.antibiotic_route = 'any' or antibiotics.is_intravenous
    where
        {{ in_shard_of_timelines('antibiotics.timeline_key') }}
        and {{ definition_applies('antibiotics.timeline_key') }}
),

gaps as (
    select
        given.*,
        case
            when start_minute > 1440 + max(end_minute) over (
                partition by definition, timeline_key
                order by start_minute range between unbounded preceding and 1 preceding
            ) then 1
            else 0
        end as follows_gap
    from given
    where antibiotic_hours is distinct from 0
),

numbered as (
    select gaps.*, sum(follows_gap) over (partition by definition, timeline_key order by start_minute) as course
    from gaps
),

courses as (
    select
        numbered.*,
        min(start_minute) over whole_course as course_start,
        max(end_minute) over whole_course as course_end,
        -- A date tells no hour, so a course's length counts from and to the middle of such a day.
        max(end_minute - {{ half_day }}) over whole_course - min(start_minute + {{ half_day }}) over whole_course
            as course_minutes,
        min(case when marks_start then start_minute end) over whole_course as first_dose
    from numbered
    window whole_course as (partition by definition, timeline_key, course)
)

select distinct
    definition, timeline_key, start_minute, latest_minute, precision_minutes, latest_minute as confirmed_minute
from given
where marks_start and antibiotic_hours = 0

union all

select distinct
    courses.definition,
    courses.timeline_key,
    courses.start_minute,
    courses.latest_minute,
    courses.precision_minutes,
    -- When the course had shown itself to be long enough.
    greatest(
        courses.latest_minute, least(courses.course_start + 60 * courses.antibiotic_hours, courses.course_end)
    ) as confirmed_minute
from courses
left join {{ ref('sepsis_timelines') }} as timelines on courses.timeline_key = timelines.timeline_key
where
    courses.marks_start
    and courses.start_minute = courses.first_dose
    and (courses.course_minutes >= 60 * courses.antibiotic_hours or timelines.death_minute <= courses.course_end + 1440)
