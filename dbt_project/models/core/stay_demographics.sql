{{ config(materialized='ephemeral') }}

-- Every row of the contract's stays, with its age and sex where they can be read. A number cannot be read
-- as a sex, since hospitals code it both ways.
with spelled as (
    select stays.*, lower(trim(sex)) as sex_term from {{ ref('all_stays') }} as stays
),

readable as (
    select
        spelled.*,
        case when age_years between 0 and 89 then age_years when age_years between 89 and 120 then 90 end as years,
        case
            when sex_term in ('female', 'f', 'woman') then 'female'
            when sex_term in ('male', 'm', 'man') then 'male'
        end as known_sex
    from spelled
)

select
    readable.*,
    case when age_years < 0 then 'below the plausible range' when age_years > 120 then 'above the plausible range' end
        as age_fault,
    case
        when known_sex is null and sex_term not in ('unknown', 'u', 'other', 'o', 'x', '')
            then 'a sex that is not written as female or male'
    end as sex_fault
from readable
