{{ config(enabled=adapter_enabled('mimic3')) }}

with codes as (
    select codes.code, codes.concept, concepts.kind
    from {{ ref('mimic3_codes') }} as codes
    left join {{ ref('all_concepts') }} as concepts on codes.concept = concepts.concept
),

totals as (
    {{ mimic_total_codes() }}
),

-- A stay that spans the change of system can be charted in both. MetaVision wins from its first row.
metavision_starts as (
    select encounter_id, min(start_minute) as start_minute
    from {{ ref('stg_mimic3__inputevents_mv') }}
    group by encounter_id
),

inputs as (
    select
        encounter_id,
        code,
        start_minute,
        end_minute,
        -- A running infusion is known from its start; a single dose when it is entered.
        case when rate is null then store_minute end as known_minute,
        rate,
        rate_unit,
        amount,
        amount_unit,
        weight_kg,
        order_id,
        'inputevents_mv' as origin,
        row_id,
        case when lower(status) = 'rewritten' then 'rewritten, so never given' end as rejection
    from {{ ref('stg_mimic3__inputevents_mv') }}

    union all

    select
        carevue.encounter_id,
        carevue.code,
        carevue.event_minute,
        carevue.event_minute,
        carevue.store_minute,
        case
            when lower(carevue.stopped) in ('stopped', 'd/c' || chr(39) || 'd') then 0
            when terms.meaning = 'amount_is_rate' then coalesce(carevue.rate, carevue.amount)
            else carevue.rate
        end,
        carevue.rate_unit,
        carevue.amount,
        carevue.amount_unit,
        null,
        carevue.order_id,
        'inputevents_cv',
        carevue.row_id,
        case
            when carevue.event_minute >= metavision_starts.start_minute then 'charted in MetaVision too'
            when carevue.rate is null and carevue.amount is null and carevue.stopped is null then 'no value'
        end
    from {{ ref('stg_mimic3__inputevents_cv') }} as carevue
    left join metavision_starts on carevue.encounter_id = metavision_starts.encounter_id
    left join {{ ref('mimic_terms') }} as terms on terms.field = 'input' and carevue.code = terms.term
),

intervals as (
    select
        inputs.encounter_id,
        {{ mimic_input_code('inputs', 'codes') }} as code,
        cast(null as string) as name,
        inputs.start_minute,
        inputs.end_minute,
        inputs.known_minute,
        inputs.rate,
        inputs.rate_unit,
        inputs.amount,
        inputs.amount_unit,
        inputs.weight_kg,
        {{ mimic_input_route('inputs', 'codes') }} as route,
        false as is_order,
        -- Beside a drip's rates, CareVue charts how much of it ran each hour.
        totals.code is not null or (inputs.origin = 'inputevents_cv' and codes.kind = 'state') as is_total,
        inputs.order_id as item,
        1 as precision_minutes,
        inputs.origin,
        inputs.row_id,
        inputs.rejection
    from inputs
    left join codes on inputs.code = codes.code
    left join totals on inputs.code = totals.code

    union all

    select
        encounter_id,
        code,
        null,
        start_minute,
        end_minute,
        -- A session is known from its start; a moment's procedure when it is entered.
        case when end_minute - start_minute <= 1 then store_minute end,
        null,
        null,
        null,
        null,
        null,
        null,
        false,
        false,
        null,
        1,
        'procedureevents_mv',
        row_id,
        case when lower(status) = 'rewritten' then 'rewritten, so never done' end
    from {{ ref('stg_mimic3__procedureevents_mv') }}

    union all

    select
        encounter_id,
        null,
        drug,
        start_day_minute,
        end_day_minute,
        null,
        null,
        null,
        amount,
        amount_unit,
        null,
        route,
        true,
        false,
        null,
        1440,
        'prescriptions',
        row_id,
        null
    from {{ ref('stg_mimic3__prescriptions') }}
)

select
    'mimic3' as source,
    intervals.*
from intervals
