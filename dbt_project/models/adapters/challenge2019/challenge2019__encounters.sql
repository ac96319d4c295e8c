{{ config(enabled=adapter_enabled('challenge2019')) }}

select
    'challenge2019' as source,
    stay_id as encounter_id,
    stay_id as patient_id,
    site,
    round(60 * admit_hour) as admit_minute,
    'hours' as origin,
    2 as part
from {{ ref('challenge2019_records') }}
