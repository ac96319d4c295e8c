-- Step 0 is everyone; each later step says who it keeps.
with steps as (
    select distinct cohort, source, step, description from {{ ref('cohort_steps') }}
    union all
    select distinct cohort, source, 0 as step, 'All stays' as description from {{ ref('cohort_steps') }}
    union all
    select 'cohort_registry', source, step, description from {{ ref('registry_steps') }}
    union all
    select distinct 'cohort_registry', source, 0, 'All patients in the registry' from {{ ref('registry_patients') }}
),

exclusions as (
    select cohort, source, failed_step from {{ ref('cohort_exclusions') }}
    union all
    select 'cohort_registry', patients.source, excluded.step
    from {{ ref('registry_patients') }} as patients
    left join {{ ref('registry_exclusions') }} as excluded on patients.stay_key = excluded.stay_key
)

select
    steps.cohort,
    steps.source,
    steps.step,
    steps.description,
    count(case when exclusions.failed_step = steps.step then 1 end) as excluded,
    count(case when coalesce(exclusions.failed_step > steps.step, true) then 1 end) as remaining
from steps
inner join exclusions on steps.cohort = exclusions.cohort and steps.source = exclusions.source
group by steps.cohort, steps.source, steps.step, steps.description
order by steps.cohort, steps.source, steps.step
