{{ config(enabled=adapter_enabled('mimic3')) }}

select
    'mimic3' as source,
    icustays.stay_id,
    icustays.encounter_id,
    icustays.start_minute,
    icustays.end_minute,
    (cast(icustays.start_minute as double) - patients.birth_minute) / (365.25 * 1440) as age_years,
    case upper(patients.gender) when 'F' then 'female' when 'M' then 'male' end as sex,
    icustays.care_unit,
    'icustays' as origin
from {{ ref('stg_mimic3__icustays') }} as icustays
left join {{ ref('stg_mimic3__patients') }} as patients on icustays.patient_id = patients.patient_id
