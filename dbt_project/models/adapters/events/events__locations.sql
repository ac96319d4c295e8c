{{ config(enabled=adapter_enabled('events')) }}

select
    source,
    encounter_id,
    start_minute,
    end_minute,
    setting,
    care_unit,
    admitted_at,
    time_zone,
    'locations' as origin,
    row_id,
    {{ rejected_by_source('rejection') }} as rejection
from {{ optional_source('events', 'locations', {
    'source': 'string', 'row_id': 'bigint', 'encounter_id': 'string', 'start_minute': 'bigint', 'end_minute': 'bigint',
    'setting': 'string', 'care_unit': 'string', 'admitted_at': 'timestamp', 'time_zone': 'string', 'rejection': 'string',
}) }}
