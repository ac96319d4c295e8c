{{ config(enabled=adapter_enabled('mimic4')) }}

select
    'mimic4' as source,
    icustays.stay_id,
    icustays.encounter_id,
    icustays.start_minute,
    icustays.end_minute,
    patients.anchor_age + icustays.start_year - patients.anchor_year as age_years,
    patients.gender as sex,
    icustays.care_unit,
    {{ local_time('icustays.start_minute') }} as admitted_at,
    'icustays' as origin
from {{ ref('stg_mimic4__icustays') }} as icustays
left join {{ ref('stg_mimic4__patients') }} as patients on icustays.patient_id = patients.patient_id
