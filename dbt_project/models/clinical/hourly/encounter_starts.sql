{{ config(materialized='ephemeral') }}

-- One row per encounter: its admission, or else its first stay's, and the patient's age and sex.
with first_stays as (
    select
        stays.*,
        row_number() over (partition by encounter_key order by start_minute nulls last, stay_id) as place
    from {{ ref('core_stays') }} as stays
),

joined as (
    select
        encounters.*,
        first_stays.start_minute as stay_start_minute,
        first_stays.age_years as stay_age_years,
        first_stays.sex as stay_sex,
        -- Where only some encounters have a stay, an age taken from it would tell who is going to the ICU.
        sources.all_have_stays
    from {{ ref('core_encounters') }} as encounters
    inner join {{ ref('source_traits') }} as sources on encounters.source = sources.source
    left join first_stays on encounters.encounter_key = first_stays.encounter_key and first_stays.place = 1
)

select
    encounter_key,
    source,
    encounter_id,
    coalesce(admit_minute, stay_start_minute) as start_minute,
    admit_minute is not null as has_admit_minute,
    coalesce(age_years, case when all_have_stays then stay_age_years end) as age_years,
    coalesce(sex, case when all_have_stays then stay_sex end) as sex
from joined
