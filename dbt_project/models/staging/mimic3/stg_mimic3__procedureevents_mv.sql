{{ config(enabled=adapter_enabled('mimic3')) }}

select
    row_id,
    hadm_id as encounter_id,
    itemid as code,
    {{ minutes('starttime') }} as start_minute,
    {{ minutes('endtime') }} as end_minute,
    {{ minutes('storetime') }} as store_minute,
    statusdescription as status
from {{ source('mimic3', 'procedureevents_mv') }}
