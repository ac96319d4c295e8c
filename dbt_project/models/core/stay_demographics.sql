{{ config(materialized='ephemeral') }}

-- Every row of the contract's stays, with its age and sex where they can be read.
with readable as (
    select stays.*, {{ readable_age('age_years') }} as years, {{ readable_sex('sex') }} as known_sex
    from {{ ref('all_stays') }} as stays
)

select
    readable.*,
    case when age_years < 0 then 'below the plausible range' when age_years > 120 then 'above the plausible range' end
        as age_fault,
    case
        when known_sex is null and lower(trim(sex)) not in ('unknown', 'u', 'other', 'o', 'x', '')
            then 'a sex that is not written as female or male'
    end as sex_fault
from readable
