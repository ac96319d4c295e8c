{{ config(enabled=adapter_enabled('mimic3')) }}

with encounters as (
    select
        admissions.encounter_id,
        admissions.discharge_minute,
        admissions.hospital_expire_flag = 1 as died_hospital,
        -- A death in hospital with no time of its own is the discharge.
        coalesce(
            admissions.death_minute,
            case when admissions.hospital_expire_flag = 1 then admissions.discharge_minute end
        ) as timed_death_minute,
        patients.death_day_minute
    from {{ ref('stg_mimic3__admissions') }} as admissions
    left join {{ ref('stg_mimic3__patients') }} as patients on admissions.patient_id = patients.patient_id
)

select
    'mimic3' as source,
    icustays.stay_id,
    encounters.died_hospital and encounters.timed_death_minute <= icustays.end_minute as died_icu,
    encounters.died_hospital,
    coalesce(encounters.timed_death_minute, encounters.death_day_minute) as death_minute,
    case when encounters.timed_death_minute is null then 1440 else 1 end as death_precision_minutes,
    -- The Social Security death file covers at least 90 days after discharge.
    encounters.discharge_minute + 90 * 1440 as followed_minute,
    'icustays' as origin,
    2 as part
from {{ ref('stg_mimic3__icustays') }} as icustays
left join encounters on icustays.encounter_id = encounters.encounter_id
