{{ config(enabled=adapter_enabled('mimic3')) }}

{% set age = '(cast(icustays.start_minute as double) - patients.birth_minute) / (365.25 * 1440)' %}

select
    'mimic3' as source,
    icustays.stay_id,
    icustays.encounter_id,
    icustays.start_minute,
    icustays.end_minute,
    -- The birth of anyone over 89 is moved to 300 years before their first admission.
    case when {{ age }} between 290 and 320 then 90 else {{ age }} end as age_years,
    patients.gender as sex,
    icustays.care_unit,
    {{ local_time('icustays.start_minute') }} as admitted_at,
    'icustays' as origin
from {{ ref('stg_mimic3__icustays') }} as icustays
left join {{ ref('stg_mimic3__patients') }} as patients on icustays.patient_id = patients.patient_id
