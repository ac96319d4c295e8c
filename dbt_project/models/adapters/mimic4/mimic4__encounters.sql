{{ config(enabled=adapter_enabled('mimic4')) }}

select
    'mimic4' as source,
    admissions.encounter_id,
    admissions.patient_id,
    admissions.admit_minute,
    admissions.discharge_minute,
    admissions.admit_minute as encounter_order,
    -- Dates are shifted. The real year is known to within three, and this is the middle one.
    cast(patients.first_real_year + 1 + admissions.admit_year - patients.anchor_year as string) as period,
    patients.anchor_age + admissions.admit_year - patients.anchor_year as age_years,
    patients.gender as sex,
    'admissions' as origin
from {{ ref('stg_mimic4__admissions') }} as admissions
left join {{ ref('stg_mimic4__patients') }} as patients on admissions.patient_id = patients.patient_id
