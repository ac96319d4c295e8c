{{ config(enabled=adapter_enabled('mimic4')) }}

select
    row_id,
    hadm_id as encounter_id,
    itemid as code,
    {{ minutes('starttime') }} as start_minute,
    {{ minutes('endtime') }} as end_minute,
    {{ minutes('storetime') }} as store_minute
from {{ source('mimic4', 'procedureevents') }}
