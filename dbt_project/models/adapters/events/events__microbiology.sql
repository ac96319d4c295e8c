{{ config(enabled=adapter_enabled('events')) }}

select
    source,
    encounter_id,
    specimen_id,
    specimen,
    event_minute,
    known_minute,
    organism,
    antibiotic,
    interpretation,
    precision_minutes,
    'microbiology' as origin,
    row_id,
    {{ rejected_by_source('rejection') }} as rejection
from {{ optional_source('events', 'microbiology', {
    'source': 'string', 'row_id': 'bigint', 'encounter_id': 'string', 'specimen_id': 'string', 'specimen': 'string',
    'event_minute': 'bigint', 'known_minute': 'bigint', 'organism': 'string', 'antibiotic': 'string',
    'interpretation': 'string', 'precision_minutes': 'bigint', 'rejection': 'string',
}) }}
