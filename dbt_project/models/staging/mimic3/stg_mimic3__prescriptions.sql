{{ config(enabled=adapter_enabled('mimic3')) }}

select
    row_id,
    hadm_id as encounter_id,
    {{ minutes('startdate') }} as start_day_minute,
    {{ minutes('enddate') }} as end_day_minute,
    drug,
    route
from {{ source('mimic3', 'prescriptions') }}
