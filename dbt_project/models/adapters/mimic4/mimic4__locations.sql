{{ config(enabled=adapter_enabled('mimic4')) }}

select
    'mimic4' as source,
    encounter_id,
    start_minute,
    end_minute,
    care_unit,
    'transfers' as origin,
    row_id
from {{ ref('stg_mimic4__transfers') }}
where not is_discharge and encounter_id is not null
