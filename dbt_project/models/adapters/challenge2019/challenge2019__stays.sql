{{ config(enabled=adapter_enabled('challenge2019')) }}

select
    'challenge2019' as source,
    stay_id,
    stay_id as encounter_id,
    0 as start_minute,
    60 * last_hour as end_minute,
    first_hour,
    age_years,
    case gender when 0 then 'female' when 1 then 'male' end as sex,
    case when is_medical_unit = 1 then 'MICU' when is_surgical_unit = 1 then 'SICU' end as care_unit,
    'hours' as origin,
    2 as part
from {{ ref('challenge2019_records') }}
