{{ config(enabled=sepsismart.adapter_enabled('hospital')) }}

select
    'hospital' as source,
    visit_id as encounter_id,
    test as code,
    taken_at as event_time,
    -- Features see a result only from this time on.
    reported_at as known_time,
    result as value_text,
    unit,
    'results' as origin,
    row_id
from {{ sepsismart.extract('hospital', 'results') }}
