{{ config(enabled=adapter_enabled('eicu')) }}

with intervals as (
    -- Each row is a rate charted at one moment, with its unit at the end of the drug's name.
    select
        stay_id,
        cast(null as string) as code,
        name,
        event_offset as start_offset,
        event_offset as end_offset,
        event_offset as known_offset,
        coalesce(rate_text, pump_rate_text) as rate_text,
        case
            when rate_text is null then 'mL/h'
            else nullif(regexp_extract(name, '[(]([^()]*)[)]$', 1), '')
        end as rate_unit,
        cast(null as double) as amount,
        cast(null as string) as amount_unit,
        weight_kg,
        'iv' as route,
        false as is_order,
        cast(null as string) as item,
        'infusiondrug' as origin,
        row_id,
        cast(null as string) as rejection
    from {{ ref('stg_eicu__infusiondrug') }}

    union all

    select
        orders.stay_id,
        -- Four orders in ten have no name.
        coalesce(codes.code, case
            when orders.name is not null then null
            when orders.class_code is not null then coalesce(classes.code, 'class:other')
            else orders.drug_code
        end),
        orders.name,
        orders.start_offset,
        -- With no stop, or a stop before the start, an order shows one dose and no course.
        greatest(orders.start_offset, orders.stop_offset),
        orders.order_offset,
        null,
        null,
        orders.amount,
        orders.amount_unit,
        null,
        orders.route,
        true,
        null,
        'medication',
        orders.row_id,
        case
            when orders.is_cancelled then 'a cancelled order'
            when orders.is_as_needed then 'an order only as needed'
        end
    from {{ ref('stg_eicu__medication') }} as orders
    left join {{ ref('codes_eicu') }} as codes on orders.drug_code = codes.code
    left join {{ ref('codes_eicu') }} as classes on orders.class_code = classes.code

    union all

    select
        stay_id,
        code,
        -- The label can tell a theatre's total from a bolus.
        case when code in ('crystalloid', 'colloid') then label end,
        event_offset,
        event_offset,
        known_offset,
        null,
        null,
        value,
        null,
        null,
        null,
        false,
        path,
        'intakeoutput',
        row_id,
        null
    from {{ ref('eicu_flowsheet') }}
    where is_intake
)

select
    'eicu' as source,
    stays.encounter_id,
    intervals.code,
    intervals.name,
    -- The last part of a flowsheet's path.
    nullif(regexp_extract(intervals.item, '([^|]*)$', 1), '') as label,
    stays.start_minute + intervals.start_offset as start_minute,
    stays.start_minute + intervals.end_offset as end_minute,
    stays.start_minute + intervals.known_offset as known_minute,
    intervals.rate_text,
    intervals.rate_unit,
    intervals.amount,
    intervals.amount_unit,
    intervals.weight_kg,
    intervals.route,
    intervals.is_order,
    intervals.item,
    intervals.origin,
    intervals.row_id,
    intervals.rejection
from intervals
left join {{ ref('stg_eicu__patient') }} as stays on intervals.stay_id = stays.stay_id
