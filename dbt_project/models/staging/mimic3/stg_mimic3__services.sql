{{ config(enabled=adapter_enabled('mimic3')) }}

select
    row_id,
    hadm_id as encounter_id,
    {{ minutes('transfertime') }} as event_minute,
    curr_service as service
from {{ source('mimic3', 'services') }}
