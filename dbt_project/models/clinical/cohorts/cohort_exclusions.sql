-- One row per cohort and ICU stay: the first step that it fails, or NULL for a member.
select cohort, source, stay_key, min(case when not passes then step end) as failed_step
from {{ ref('cohort_steps') }}
group by cohort, source, stay_key
