{{ config(enabled=adapter_enabled('fhir')) }}

with admissions as (
    select
        visits.*,
        {{ visit_time('admit_minute') }} as admitted_at,
        {{ local_time('birth_minute') }} as born_at
    from {{ ref('fhir_visits') }} as visits
    where role = 'admission'
)

select
    source,
    encounter_id,
    patient_id,
    site,
    admit_minute,
    discharge_minute,
    admit_minute as encounter_order,
    {{ whole_years('born_at', 'admitted_at') }} as age_years,
    case when sex in ('female', 'male') then sex end as sex,
    {{ period_of('admitted_at') }} as period,
    'Encounter' as origin,
    row_id,
    -- Without its Patient an admission has no age or sex, and `other_rows` counts it.
    case when has_patient then 1 else 2 end as part
from admissions
