with stays as (
    select
        encounter_key,
        min(age_years) as age_years,
        case when count(distinct sex) = 1 then min(sex) end as sex,
        count(*) as stay_count,
        max(is_timed) as is_timed
    from {{ ref('core_stays') }}
    group by encounter_key
)

select
    encounters.source,
    encounters.encounter_id,
    encounters.patient_id,
    encounters.site,
    encounters.period,
    {{ patient_fold('encounters.source', 'encounters.patient_id') }} as fold,
    coalesce(encounters.age_years, stays.age_years) as age_years,
    coalesce(encounters.sex, stays.sex) as sex,
    first_units.setting,
    cast(coalesce(stays.stay_count, 0) as integer) as stay_count,
    encounters.discharge_minute - encounters.admit_minute as discharge_minute,
    outcomes.died_hospital,
    outcomes.death_minute - encounters.admit_minute as death_minute,
    outcomes.death_precision_minutes,
    encounters.discharge_minute is null and outcomes.died_hospital is null and stays.is_timed is not false
        as is_open,
    {{ time_on_calendar('encounters.admit_minute') }} as admitted_at,
    {{ time_on_calendar('encounters.discharge_minute') }} as discharged_at
from {{ ref('core_encounters') }} as encounters
left join stays on encounters.encounter_key = stays.encounter_key
left join {{ ref('timelines') }} as timelines on {{ on_timeline('encounters', 'admit_minute') }}
left join {{ ref('encounter_outcomes') }} as outcomes on encounters.encounter_key = outcomes.encounter_key
-- A first unit that was reached over an hour after admission is not where the admission began.
left join {{ ref('unit_periods') }} as first_units
    on
        encounters.encounter_key = first_units.encounter_key
        and first_units.location_number = 1
        and first_units.start_minute <= encounters.admit_minute + 60
