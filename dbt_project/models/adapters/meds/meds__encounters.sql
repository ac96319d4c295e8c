{{ config(enabled=adapter_enabled('meds')) }}

select
    source,
    encounter_id,
    subject_id as patient_id,
    site,
    admit_minute,
    discharge_minute,
    admit_minute as encounter_order,
    age_years,
    sex,
    coalesce(period, {{ period_of('admitted_at') }}) as period,
    admitted_at,
    time_zone,
    'events' as origin,
    row_id,
    part,
    rejection
from {{ ref('meds_admissions') }}
