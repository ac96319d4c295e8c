{{ config(enabled=adapter_enabled('mimic3')) }}

select
    'mimic3' as source,
    icustays.stay_id,
    icustays.encounter_id,
    icustays.start_minute,
    icustays.end_minute,
    {{ mimic3_age('icustays.start_minute') }} as age_years,
    patients.gender as sex,
    icustays.care_unit,
    {{ local_time('icustays.start_minute') }} as admitted_at,
    'icustays' as origin
from {{ ref('stg_mimic3__icustays') }} as icustays
left join {{ ref('stg_mimic3__patients') }} as patients on icustays.patient_id = patients.patient_id
