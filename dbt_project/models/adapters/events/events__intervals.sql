{{ config(enabled=adapter_enabled('events')) }}

select
    intervals.source,
    intervals.encounter_id,
    coalesce(
        codes.read_as,
        names.read_as,
        -- The core knows what an ATC code's group holds, even if no seed lists the code.
        'ATC/' || nullif(regexp_extract(upper(intervals.code), '^(ATC[/:])?([A-V][0-9]{2}[A-Z]{2}[0-9]{2})$', 2), ''),
        intervals.code
    ) as code,
    -- Many exports have a drug's name as their only code.
    coalesce(intervals.name, case when codes.concept is null or tests.concept is not null then intervals.code end)
        as name,
    coalesce(intervals.name, case when codes.read_as is not distinct from codes.concept then intervals.code end)
        as label,
    intervals.start_minute,
    intervals.end_minute,
    intervals.known_minute,
    -- A unit inside the cell, as in "5 mcg/min", outranks the row's.
    coalesce(
        intervals.rate, case when units.unit is not null then {{ leading_number('intervals.rate_text') }} end
    ) as rate,
    intervals.rate_text,
    coalesce(units.unit, intervals.rate_unit) as rate_unit,
    intervals.amount,
    intervals.amount_unit,
    intervals.weight_kg,
    intervals.route,
    intervals.is_order,
    intervals.is_total,
    intervals.item,
    intervals.precision_minutes,
    'intervals' as origin,
    intervals.row_id,
    {{ rejected_by_source('intervals.rejection') }} as rejection
from {{ source('events', 'intervals') }} as intervals
left join {{ ref('events_codes') }} as codes
    on
        intervals.source = codes.source
        and lower(intervals.code) = codes.code
        -- A bare number may be the hospital's own, so a name outranks it.
        and not (codes.is_bare_number and (intervals.name is not null or codes.read_as like 'MDC/%'))
left join {{ ref('all_concepts') }} as tests on codes.concept = tests.concept and tests.kind = 'measurement'
left join {{ ref('events_codes') }} as names
    on intervals.source = names.source and lower(intervals.name) = names.code
left join (select distinct unit from {{ ref('unit_map') }}) as units
    on case when intervals.rate is null then {{ word_after_number('intervals.rate_text') }} end = units.unit
