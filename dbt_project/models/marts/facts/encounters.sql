-- Sources give outcomes with each stay, so an admission with no stay has none.
with stays as (
    select
        stays.encounter_key,
        min(stays.age_years) as age_years,
        case when count(distinct stays.sex) = 1 then min(stays.sex) end as sex,
        count(*) as stay_count,
        max(stays.is_timed) as is_timed,
        max(outcomes.died_hospital) as died_hospital,
        min(stays.start_minute + outcomes.death_minute) as death_minute,
        max(case when outcomes.death_minute is not null then outcomes.death_precision_minutes end)
            as death_precision_minutes
    from {{ ref('core_stays') }} as stays
    inner join {{ ref('core_outcomes') }} as outcomes on stays.stay_key = outcomes.stay_key
    group by stays.encounter_key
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
    cast(coalesce(stays.stay_count, 0) as integer) as stay_count,
    encounters.discharge_minute - encounters.admit_minute as discharge_minute,
    stays.died_hospital,
    stays.death_minute - encounters.admit_minute as death_minute,
    stays.death_precision_minutes,
    encounters.discharge_minute is null and stays.died_hospital is null and stays.is_timed is not false as is_open,
    {{ time_on_calendar('encounters.admit_minute') }} as admitted_at,
    {{ time_on_calendar('encounters.discharge_minute') }} as discharged_at
from {{ ref('core_encounters') }} as encounters
left join stays on encounters.encounter_key = stays.encounter_key
left join {{ ref('timelines') }} as timelines on {{ on_timeline('encounters', 'admit_minute') }}
