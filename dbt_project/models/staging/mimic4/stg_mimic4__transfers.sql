{{ config(enabled=adapter_enabled('mimic4')) }}

select
    row_id,
    hadm_id as encounter_id,
    coalesce(eventtype = 'discharge', false) as is_discharge,
    careunit as care_unit,
    {{ minutes('intime') }} as start_minute,
    {{ minutes('outtime') }} as end_minute
from {{ optional_source('mimic4', 'transfers', {
    'row_id': 'bigint', 'hadm_id': 'string', 'eventtype': 'string', 'careunit': 'string',
    'intime': 'timestamp', 'outtime': 'timestamp',
}) }}
