{{ config(enabled=sepsismart.adapter_enabled('hospital')) }}

select
    'hospital' as source,
    visit_id as encounter_id,
    drug as name,
    route,
    {{ to_minute('started_at') }} as start_minute,
    {{ to_minute('stopped_at') }} as end_minute,
    rate,
    rate_unit,
    'medications' as origin,
    row_id
from {{ sepsismart.extract('hospital', 'medications') }}
