{{ config(enabled=adapter_enabled('meds'), materialized='table') }}

with events as (
    select
        events.*,
        split_part(role, '_', 1) as kind,
        role like '%end' as is_end
    from {{ ref('meds_placed_events') }} as events
    where role like '%start' or role like '%end' or role in ('dose', 'dosing_weight')
),

weights as (
    select patient_id, event_minute, max(value) as weight_kg
    from events
    where role = 'dosing_weight'
    group by patient_id, event_minute
),

-- A start takes the next end of the same thing and order. An order whose only end comes earlier was cancelled.
ends as (
    select
        starts.source,
        starts.row_id,
        coalesce(
            min(case
                when ends.event_minute > starts.event_minute - case when starts.order_id is null then 0 else 1 end
                    then ends.event_minute
            end),
            max(case
                when starts.order_id is not null or ends.event_minute = starts.event_minute then ends.event_minute
            end)
        ) as end_minute,
        min_by(ends.value, case when ends.event_minute >= starts.event_minute then ends.event_minute end) as amount,
        min_by(ends.unit, case when ends.event_minute >= starts.event_minute then ends.event_minute end) as amount_unit
    from events as starts
    inner join events as ends
        on
            starts.patient_id = ends.patient_id
            and starts.kind = ends.kind
            and coalesce(starts.what, '') = coalesce(ends.what, '')
            and coalesce(starts.order_id, '') = coalesce(ends.order_id, '')
    where starts.role like '%start' and ends.is_end
    group by starts.source, starts.row_id
),

-- A dose that names no route has that of the drug's latest order.
routed as (
    select
        events.*,
        max_by(route, case when route is not null then concat(lpad(cast(event_minute as string), 10, '0'), route) end)
            over (partition by patient_id, what order by event_minute) as ordered_route
    from events
    where role like '%start' or role = 'dose'
),

intervals as (
    select
        routed.source,
        routed.row_id,
        routed.found_encounter_id,
        routed.kind,
        routed.code,
        routed.known_code,
        routed.what,
        routed.is_mimic,
        routed.is_mimic and routed.kind in ('infusion', 'session') as is_item,
        routed.item_concept,
        case
            when routed.code = routed.standard_code or routed.second_part is null then routed.description
            else routed.what
        end as name,
        routed.value_text,
        routed.event_minute as start_minute,
        coalesce(ends.end_minute, routed.end_minute, case when routed.kind = 'dose' then routed.event_minute end)
            as end_minute,
        routed.known_minute,
        case
            when routed.kind in ('infusion', 'session') then routed.value
            when regexp_extract(lower(routed.unit), '/ *(min|h)', 1) != '' then routed.value
        end as rate,
        routed.value,
        routed.unit,
        ends.amount,
        ends.amount_unit,
        weights.weight_kg,
        coalesce(routed.route, case when routed.kind = 'dose' then routed.ordered_route end) as route,
        routed.frequency,
        routed.order_id,
        routed.is_total,
        routed.precision_minutes
    from routed
    left join ends on routed.source = ends.source and routed.row_id = ends.row_id
    left join weights on routed.patient_id = weights.patient_id and routed.event_minute = weights.event_minute
),

totals as (
    {{ mimic_total_codes() }}
),

cultured as (
    select distinct source from {{ ref('meds_codes') }} where role = 'culture'
)

select
    intervals.source,
    intervals.found_encounter_id as encounter_id,
    case
        -- MIMIC's nurses note few of the cultures. Alone, their notes would pass for the laboratory's whole record.
        when intervals.item_concept in ('culture', 'blood_culture') and cultured.source is null then 'none'
        -- MIMIC's pharmacy gives no name to a bag of fluid that it mixes.
        when intervals.is_mimic and intervals.what is null then 'none'
        when intervals.known_code is not null then intervals.known_code
        when intervals.is_item and (lower(intervals.amount_unit) in ('ml', 'l') or lower(intervals.unit) like 'ml/%')
            then 'other_input'
        else intervals.code
    end as code,
    case when not intervals.is_item then coalesce(intervals.value_text, intervals.name) end as name,
    intervals.start_minute,
    intervals.end_minute,
    intervals.known_minute,
    intervals.rate,
    case when intervals.rate is not null then intervals.unit end as rate_unit,
    coalesce(intervals.amount, case when intervals.rate is null then intervals.value end) as amount,
    coalesce(intervals.amount_unit, case when intervals.rate is null then intervals.unit end) as amount_unit,
    intervals.weight_kg,
    case
        when intervals.is_item and intervals.kind = 'infusion' then {{ mimic_input_route('intervals', 'items') }}
        when intervals.route is not null then intervals.route
        -- One dose of a vasopressor, by an unknown route, shows no infusion.
        when intervals.kind = 'dose' and intervals.value is null and lower(intervals.code) not like '%started%'
            then case when intervals.end_minute = intervals.start_minute then 'single dose' end
    end as route,
    intervals.kind = 'order' as is_order,
    intervals.is_total or totals.code is not null as is_total,
    intervals.order_id as item,
    intervals.precision_minutes,
    'events' as origin,
    intervals.row_id,
    case
        when intervals.kind = 'order' and upper(intervals.frequency) like '%PRN%' then 'an order only as needed'
    end as rejection
from intervals
left join ({{ mimic_codes('mimic4') }}) as items on intervals.is_item and intervals.what = items.code
left join totals on intervals.is_item and intervals.what = totals.code
left join cultured on intervals.source = cultured.source
