-- Who is predicted, and when: at hour 24, those alive and in the ICU then. Sepsis-3 must be met by that
-- hour, or membership itself would tell of survival. Discharge codes cannot be, so that cohort is retrospective.
with present as (
    select stay_key from {{ ref('mortality_candidates') }} where hour = 24
),

points as (
    select 'sepsis' as cohort, present.stay_key, 24 as hour, false as has_discharge_rule
    from present
    inner join {{ ref('cohort_sepsis3') }} as members on present.stay_key = members.stay_key
    inner join {{ ref('label_sepsis') }} as labels
        on members.stay_key = labels.stay_key and members.definition = labels.definition
    where labels.confirmed_minute <= 1440

    union all

    select 'coded' as cohort, present.stay_key, 24 as hour, false as has_discharge_rule
    from present
    inner join {{ ref('cohort_sepsis_coded') }} as members on present.stay_key = members.stay_key

    union all

    -- A registry's patients are predicted at its own time zero.
    select 'sepsis' as cohort, members.stay_key, 0 as hour, patients.has_discharge_rule
    from {{ ref('cohort_registry') }} as members
    inner join {{ ref('registry_patients') }} as patients on members.stay_key = patients.stay_key
)

select stays.source, stays.stay_id, points.cohort, points.hour, points.has_discharge_rule, points.stay_key
from points
inner join {{ ref('stays') }} as stays on points.stay_key = stays.stay_key
