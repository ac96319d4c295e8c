{{ config(enabled=adapter_enabled('mimic3')) }}

select
    row_id,
    hadm_id as encounter_id,
    coalesce(eventtype = 'discharge', false) as is_discharge,
    curr_careunit as care_unit,
    {{ minutes('intime') }} as start_minute,
    {{ minutes('outtime') }} as end_minute
from {{ optional_source('mimic3', 'transfers', {
    'row_id': 'bigint', 'hadm_id': 'string', 'eventtype': 'string', 'curr_careunit': 'string',
    'intime': 'timestamp', 'outtime': 'timestamp',
}) }}
