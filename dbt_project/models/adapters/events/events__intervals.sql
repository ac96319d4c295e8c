{{ config(enabled=adapter_enabled('events')) }}

select
    intervals.source,
    intervals.encounter_id,
    coalesce(codes.concept, intervals.code) as code,
    intervals.name,
    intervals.start_minute,
    intervals.end_minute,
    intervals.known_minute,
    intervals.rate,
    intervals.rate_text,
    intervals.rate_unit,
    intervals.amount,
    intervals.amount_unit,
    intervals.weight_kg,
    intervals.route,
    intervals.is_order,
    intervals.precision_minutes,
    'intervals' as origin,
    intervals.row_id,
    {{ rejected_by_source('intervals.rejection') }} as rejection
from {{ extract('events', 'intervals') }} as intervals
left join {{ ref('events_codes') }} as codes
    on intervals.source = codes.source and lower(intervals.code) = codes.code
