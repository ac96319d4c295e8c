{{ config(materialized='ephemeral') }}

-- The rows that may show an antibiotic or a culture, and cannot be counted as one. Each may have begun at any time from
-- `start_minute` to `latest_minute`, which count from the start of the timeline.
with rejected as (
    select
        encounter_key, concept, code, start_minute, end_minute, precision_minutes, reason, origin, row_id
    from {{ ref('core_intervals') }}
    where
        concept in ('antibiotic', 'culture', 'blood_culture')
        and (
            reason in {{ untimed_reasons() }}
            or reason in {{ unreadable_reasons() }}
            -- An order that stops shortly before it starts was cancelled before its first dose.
            or (reason = 'ends before it starts' and (not is_order or end_minute < start_minute - 30 * 1440))
        )
),

observed as (
    select
        encounter_key, concept, code, event_minute, event_minute as end_minute, precision_minutes, reason,
        origin, row_id
    from {{ ref('core_observations') }}
    where concept in ('antibiotic', 'culture', 'blood_culture')
),

placed as (
    select
        spans.timeline_key,
        spans.last_hour,
        facts.concept,
        facts.code,
        facts.reason,
        cast(facts.start_minute as bigint) - spans.start_minute as start_minute,
        cast(facts.end_minute as bigint) - spans.start_minute as end_minute,
        facts.precision_minutes,
        facts.origin,
        facts.row_id
    from (
        select * from rejected
        union all
        select * from observed
    ) as facts
    inner join {{ timelines_with_hours() }} as spans on facts.encounter_key = spans.encounter_key
)

select
    spans.timeline_key,
    'antibiotic' as concept,
    {{ unrecognised_drug() }} as doubt,
    unread.name,
    unread.start_minute - spans.start_minute as start_minute,
    unread.start_minute - spans.start_minute + unread.precision_minutes - 1 as latest_minute,
    coalesce(unread.end_minute - spans.start_minute, 60 * spans.last_hour) as end_minute,
    unread.precision_minutes,
    unread.origin,
    unread.row_id
from {{ ref('unread_intervals') }} as unread
inner join {{ timelines_with_hours() }} as spans on unread.encounter_key = spans.encounter_key
where unread.is_unrecognised and unread.feed = 'medications'

union all

select
    timeline_key,
    concept,
    'the row of an antibiotic or a culture could not be read',
    code,
    case when is_untimed then -1440 else cast(start_minute as integer) end,
    case when is_untimed then 60 * last_hour else cast(start_minute as integer) + precision_minutes - 1 end,
    case when not is_untimed and end_minute >= start_minute then cast(end_minute as integer) else 60 * last_hour end,
    precision_minutes,
    origin,
    row_id
from (select placed.*, coalesce(abs(start_minute) >= {{ ten_years() }}, true) as is_untimed from placed) as timed
where
    case
        when reason is null then is_untimed
        else
            reason in {{ untimed_reasons() }}
            or reason in {{ unreadable_reasons() }}
            or reason = 'ends before it starts'
    end

union all

-- A note is written each day, and repeats what the notes before it said.
select
    timeline_key,
    concept,
    'only a note tells of the antibiotic or the culture',
    code,
    cast(start_minute as integer) - 1440,
    cast(start_minute as integer),
    cast(start_minute as integer),
    precision_minutes,
    origin,
    row_id
from placed
where
    reason = {{ only_noted() }}
    and abs(start_minute) < {{ ten_years() }}
    and not exists (
        select 1 from {{ ref('antibiotics') }} as given
        where
            placed.concept = 'antibiotic'
            and given.timeline_key = placed.timeline_key
            and given.start_minute <= placed.start_minute + 1440
            and given.end_minute >= placed.start_minute - 1440
    )
    and not exists (
        select 1 from {{ ref('culture_draws') }} as drawn
        where
            placed.concept != 'antibiotic'
            and drawn.timeline_key = placed.timeline_key
            and not drawn.is_screen
            and drawn.event_minute <= placed.start_minute + 1440
    )
