-- Each culture or screen taken. One draw has a source row for each organism and antibiotic tested.
with draws as (
    select
        spans.timeline_key,
        observations.concept,
        observations.event_minute - spans.start_minute as event_minute,
        observations.precision_minutes,
        observations.origin,
        observations.row_id
    from {{ ref('core_observations') }} as observations
    inner join {{ timelines_with_hours() }} as spans on observations.encounter_key = spans.encounter_key
    where observations.concept in ('culture', 'blood_culture', 'screen') and observations.value > 0

    union all

    select timeline_key, concept, start_minute, precision_minutes, origin, row_id
    from {{ ref('timeline_intervals') }}
    where concept in ('culture', 'blood_culture', 'screen')
)

select
    timeline_key,
    event_minute,
    event_minute + precision_minutes - 1 as latest_minute,
    precision_minutes,
    concept = 'blood_culture' as is_blood,
    concept = 'screen' as is_screen,
    origin,
    min(row_id) as row_id
from draws
group by timeline_key, concept, event_minute, precision_minutes, origin
