{{ config(enabled=adapter_enabled('mimic4')) }}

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
    'iv' as route,
    false as is_order,
    'inputevents' as origin,
    inputs.row_id
from {{ ref('stg_mimic4__inputevents') }} as inputs
left join {{ ref('mimic4_codes') }} as codes on inputs.code = codes.code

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
    'procedureevents',
    row_id
from {{ ref('stg_mimic4__procedureevents') }}

union all

select
    'mimic4',
    encounter_id,
    null,
    drug,
    start_minute,
    end_minute,
    null, null, null, null, null, null,
    route,
    true,
    'prescriptions',
    row_id
from {{ ref('stg_mimic4__prescriptions') }}
