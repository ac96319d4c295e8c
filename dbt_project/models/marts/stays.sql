select
    stays.source,
    stays.stay_id,
    stays.encounter_id,
    stays.patient_id,
    stays.site,
    stays.period,
    stays.age_years,
    stays.sex,
    stays.care_unit,
    stays.setting,
    stays.is_timed,
    case
        when coalesce(stays.setting, 'icu') = 'icu' then cast(row_number() over (
            partition by stays.encounter_key, stays.setting order by stays.start_minute nulls last, stays.stay_id
        ) as integer)
    end as stay_number,
    encounters.admit_minute - stays.start_minute as hospital_admission_minute,
    stays.end_minute - stays.start_minute as icu_discharge_minute,
    encounters.discharge_minute - stays.start_minute as hospital_discharge_minute,
    cast(stays.end_minute - stays.start_minute as double) / 60 as icu_hours,
    stays.admitted_at,
    stays.problem,
    stays.stay_key
from {{ ref('core_stays') }} as stays
inner join {{ ref('core_encounters') }} as encounters on stays.encounter_key = encounters.encounter_key
