{{ config(alias='stays', materialized='by_source') }}

select
    {{ next_key('stay_key', 'stays.source, stays.stay_id') }} as stay_key,
    encounters.encounter_key,
    stays.source,
    stays.stay_id,
    stays.encounter_id,
    encounters.patient_id,
    encounters.site,
    encounters.period,
    stays.start_minute,
    stays.end_minute,
    stays.first_hour,
    stays.is_timed,
    case when stays.age_years > 89 then 90 when stays.age_years >= 0 then stays.age_years end as age_years,
    case when lower(stays.sex) in ('female', 'male') then lower(stays.sex) end as sex,
    stays.care_unit,
    -- Such a stay is listed, but has no hours and enters no cohort.
    case
        when not stays.is_timed then null
        when stays.start_minute is null then 'no admission time'
        when stays.end_minute < stays.start_minute then 'ends before it starts'
        when stays.end_minute > stays.start_minute + {{ var('longest_stay_days', 1000) }} * 1440
            then 'longer than {{ var("longest_stay_days", 1000) }} days'
    end as problem
from {{ ref('all_stays') }} as stays
inner join {{ ref('core_encounters') }} as encounters
    on stays.source = encounters.source and stays.encounter_id = encounters.encounter_id
where stays.rejection is null and stays.stay_id is not null
