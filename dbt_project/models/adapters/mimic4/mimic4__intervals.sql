{{ config(enabled=adapter_enabled('mimic4')) }}

with totals as (
    {{ mimic_total_codes() }}
),

as_needed as (
    select distinct pharmacy_id from {{ ref('stg_mimic4__pharmacy') }} where is_as_needed
)

select
    'mimic4' as source,
    inputs.encounter_id,
    {{ mimic_input_code('inputs', 'codes') }} as code,
    cast(null as string) as name,
    inputs.start_minute,
    inputs.end_minute,
    -- A running infusion is known from its start; a single dose when it is entered.
    case when inputs.rate is null then inputs.store_minute end as known_minute,
    inputs.rate,
    inputs.rate_unit,
    inputs.amount,
    inputs.amount_unit,
    inputs.weight_kg,
    {{ mimic_input_route('inputs', 'codes') }} as route,
    false as is_order,
    totals.code is not null as is_total,
    inputs.order_id as item,
    'inputevents' as origin,
    inputs.row_id,
    cast(null as string) as rejection
from {{ ref('stg_mimic4__inputevents') }} as inputs
left join {{ ref('mimic4_codes') }} as codes on inputs.code = codes.code
left join totals on inputs.code = totals.code

union all

select
    'mimic4',
    encounter_id,
    code,
    null,
    start_minute,
    end_minute,
    -- A session is known from its start; a moment's procedure when it is entered.
    case when end_minute - start_minute <= 1 then store_minute end,
    null, null, null, null, null, null,
    false,
    false,
    null,
    'procedureevents',
    row_id,
    null
from {{ ref('stg_mimic4__procedureevents') }}

union all

select
    'mimic4',
    encounter_id,
    null,
    drug,
    start_minute,
    end_minute,
    null, null, null, amount, amount_unit, null,
    route,
    true,
    false,
    null,
    'prescriptions',
    row_id,
    case when as_needed.pharmacy_id is not null then 'an order only as needed' end
from {{ ref('stg_mimic4__prescriptions') }} as orders
left join as_needed on orders.pharmacy_id = as_needed.pharmacy_id

union all

select
    'mimic4',
    encounter_id,
    null,
    drug,
    event_minute,
    event_minute,
    store_minute,
    null, null, null, null, null,
    route,
    false,
    false,
    null,
    'emar',
    row_id,
    null
from {{ ref('stg_mimic4__as_needed_doses') }}
