{{ config(materialized='ephemeral') }}

-- The hours at which onset is predicted, with their labels. They stop at onset, death or discharge.
select
    hours.stay_key,
    hours.hour,
    members.onset_minute,
    members.suspicion_minute,
    coalesce(members.onset_minute <= 60 * (hours.hour + 5), false) as label
from {{ ref('stay_hours') }} as hours
inner join {{ ref('cohort_at_risk') }} as members on hours.stay_key = members.stay_key
inner join {{ ref('stays') }} as stays on hours.stay_key = stays.stay_key
inner join {{ ref('label_mortality') }} as mortality on hours.stay_key = mortality.stay_key
where
    hours.source not in (select source from {{ ref('self_labelled_sources') }})
    and coalesce(
        60 * hours.hour < least(members.onset_minute, mortality.dead_by_minute, stays.icu_discharge_minute), true
    )

union all

-- A source that labels its own hours keeps every row, so that results compare with others' on it.
select
    hours.stay_key,
    hours.hour,
    outcomes.reported_onset_minute,
    null,
    coalesce(60 * hours.hour >= outcomes.reported_label_minute, false)
from {{ ref('stay_hours') }} as hours
inner join {{ ref('core_outcomes') }} as outcomes on hours.stay_key = outcomes.stay_key
where hours.source in (select source from {{ ref('self_labelled_sources') }})
