{{ config(enabled=adapter_enabled('mimic3')) }}

select
    'mimic3' as source,
    encounter_id,
    admissions.patient_id,
    admit_minute,
    discharge_minute,
    admit_minute as encounter_order,
    {{ mimic3_age('admit_minute') }} as age_years,
    patients.gender as sex,
    'admissions' as origin
from {{ ref('stg_mimic3__admissions') }} as admissions
left join {{ ref('stg_mimic3__patients') }} as patients on admissions.patient_id = patients.patient_id
