{{ config(materialized='ephemeral') }}

-- Every row of the contract's stays, with its age and sex where they can be read. Its encounter's stand in for blanks.
with given as (
    select
        stays.*,
        coalesce(stays.age_years, encounters.age_years) as given_age,
        coalesce(stays.sex, encounters.sex) as given_sex
    from {{ ref('all_stays') }} as stays
    left join {{ ref('all_encounters') }} as encounters
        on
            stays.source = encounters.source
            and stays.encounter_id = encounters.encounter_id
            and encounters.rejection is null
),

readable as (
    select given.*, {{ readable_age('given_age') }} as years, {{ readable_sex('given_sex') }} as known_sex
    from given
)

select
    readable.*,
    case when given_age < 0 then 'below the plausible range' when given_age > 120 then 'above the plausible range' end
        as age_fault,
    case
        when known_sex is null and lower(trim(given_sex)) not in ('unknown', 'u', 'other', 'o', 'x', '')
            then 'a sex that is not written as female or male'
    end as sex_fault
from readable
