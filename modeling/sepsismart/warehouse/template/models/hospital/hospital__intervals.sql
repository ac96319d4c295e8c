{{ config(enabled=sepsismart.adapter_enabled('hospital')) }}

select
    'hospital' as source,
    visit_id as encounter_id,
    drug as name,
    route,
    started_at as start_time,
    stopped_at as end_time,
    rate,
    rate_unit,
    'medications' as origin,
    row_id
from {{ sepsismart.extract('hospital', 'medications') }}
