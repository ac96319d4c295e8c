{{ config(enabled=adapter_enabled('clif')) }}

select
    source,
    encounter_id,
    patient_id,
    site,
    admit_minute,
    discharge_minute,
    admit_minute as encounter_order,
    coalesce(age_at_admission, {{ whole_years('birth_date', 'admitted_at') }}) as age_years,
    sex,
    coalesce(period, {{ period_of('admitted_at') }}) as period,
    admitted_at,
    time_zone,
    'hospitalization' as origin,
    row_id,
    -- Such an admission is used all the same, and `other_rows` counts it under its own reason.
    case when has_patient or rejection is not null then 1 else 2 end as part,
    rejection
from {{ ref('clif_admissions') }}
