{{ config(alias='stays', materialized='by_source') }}

-- The keys rise with the encounters' keys, so that one range of each holds the same patients.
select
    {{ next_key('stay_key', 'stays.source, stays.encounter_id, stays.stay_id') }} as stay_key,
    encounters.encounter_key,
    stays.source,
    stays.stay_id,
    stays.encounter_id,
    encounters.patient_id,
    encounters.site,
    encounters.period,
    stays.start_minute,
    stays.end_minute,
    stays.admitted_at,
    stays.time_zone,
    stays.first_hour,
    stays.is_timed,
    stays.years as age_years,
    stays.known_sex as sex,
    stays.care_unit,
    case
        when stays.setting is null and not stays.is_timed then null
        when regexp_extract(lower(coalesce(stays.setting, stays.care_unit)), '({{ step_down_words() }})', 1) != ''
            then 'step_down'
        when regexp_extract(lower(stays.setting), '(icu|^ *itu *$|intensive|critical)', 1) = ''
            then replace(replace(lower(trim(stays.setting)), '-', '_'), ' ', '_')
        else 'icu'
    end as setting,
    -- Such a stay is listed, but has no hours and enters no cohort.
    case
        when not stays.is_timed then null
        when stays.start_minute is null then 'no admission time'
        when stays.end_minute < stays.start_minute then 'ends before it starts'
        when stays.end_minute > stays.start_minute + {{ var('longest_stay_days', 1000) }} * 1440
            then 'longer than {{ var("longest_stay_days", 1000) }} days'
    end as problem
from {{ ref('stay_demographics') }} as stays
inner join {{ ref('core_encounters') }} as encounters
    on stays.source = encounters.source and stays.encounter_id = encounters.encounter_id
where stays.rejection is null and stays.stay_id is not null
