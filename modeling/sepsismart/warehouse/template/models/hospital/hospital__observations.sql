{{ config(enabled=sepsismart.adapter_enabled('hospital')) }}

select
    'hospital' as source,
    visit_id as encounter_id,
    test as code,
    {{ to_minute('taken_at') }} as event_minute,
    -- Features see a result only from this minute on.
    {{ to_minute('reported_at') }} as known_minute,
    result as value_text,
    unit,
    'results' as origin,
    row_id
from {{ sepsismart.extract('hospital', 'results') }}
