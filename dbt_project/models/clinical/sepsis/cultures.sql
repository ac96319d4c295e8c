-- Each culture or screen taken. One draw has a source row for each organism and antibiotic tested.
with draws as (
    select
        spans.stay_key,
        observations.concept,
        observations.event_minute - spans.start_minute as event_minute,
        observations.precision_minutes,
        observations.origin,
        observations.row_id
    from {{ ref('core_observations') }} as observations
    inner join {{ ref('stay_spans') }} as spans on observations.encounter_key = spans.encounter_key
    where observations.concept in ('culture', 'blood_culture', 'screen') and observations.value > 0

    union all

    select stay_key, concept, start_minute, precision_minutes, origin, row_id
    from {{ ref('stay_intervals') }}
    where concept in ('culture', 'blood_culture', 'screen')
)

select
    stay_key,
    event_minute,
    event_minute + precision_minutes - 1 as latest_minute,
    precision_minutes,
    concept = 'blood_culture' as is_blood,
    concept = 'screen' as is_screen,
    origin,
    min(row_id) as row_id
from draws
group by stay_key, concept, event_minute, precision_minutes, origin
