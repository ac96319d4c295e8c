{{ config(alias='intervals', materialized='by_source', meta={
    'sort_by': 'encounter_key', 'by_concept': true, 'few_values': ['source', 'concept', 'status', 'reason', 'origin'],
}) }}

-- Every drug, fluid or session of a concept. `rate` is in the concept's unit (mL/h for fluids).
with first_weights as (
    select
        encounter_key,
        min(known_minute) as known_minute,
        min_by(value, cast(known_minute as bigint) * 1000 + value) as weight_kg
    from {{ ref('core_observations') }}
    where concept = 'weight' and value is not null
    group by encounter_key
),

mapped as (
    select
        facts.*,
        concepts.kind,
        concepts.high,
        concepts.window_level < 0 as is_on_request,
        concepts.kind = 'state' and concepts.unit not in ('flag', 'level') as is_dose,
        concepts.feed = 'infusions' or facts.concept = 'other_vasopressor' as is_infusion,
        coalesce(facts.rate, rate_terms.value, {{ number_in('facts.rate_text') }}) as raw_rate,
        coalesce(facts.fixed_unit, {{ unit_key('facts.rate_unit') }}) as rate_key,
        {{ unit_key('facts.amount_unit') }} as amount_key,
        case when facts.weight_kg > 0 then facts.weight_kg else first_weights.weight_kg end as dosing_weight,
        case when facts.weight_kg > 0 then null else first_weights.known_minute end as weight_known_minute
    from {{ ref('matched_intervals') }} as facts
    inner join {{ ref('all_concepts') }} as concepts on facts.concept = concepts.concept
    left join {{ ref('text_values') }} as rate_terms
        on rate_terms.concept = 'rate' and lower(trim(facts.rate_text)) = rate_terms.term
    left join first_weights on facts.encounter_key = first_weights.encounter_key
),

converted as (
    select
        mapped.*,
        rate_units.by_weight,
        case
            when mapped.raw_rate = 0 then 0
            when rate_units.by_weight = 'divide' then mapped.raw_rate * rate_units.factor / mapped.dosing_weight
            when rate_units.by_weight = 'multiply' then mapped.raw_rate * rate_units.factor * mapped.dosing_weight
            else mapped.raw_rate * rate_units.factor
        end as converted_rate,
        mapped.amount * case when mapped.amount_key is null then 1 else amount_units.factor end as volume,
        -- A volume charted at one moment is the volume, whatever rate stands beside it.
        mapped.raw_rate is not null and coalesce(mapped.last_minute > mapped.start_minute, true) as accrues,
        mapped.is_infusion
        and not mapped.has_rate
        and (mapped.has_amount or mapped.is_a_total)
        and mapped.last_minute <= mapped.start_minute + 1 as is_amount_only
    from mapped
    left join {{ ref('unit_map') }} as rate_units
        on mapped.concept = rate_units.concept and mapped.rate_key = rate_units.unit
    left join {{ ref('unit_map') }} as amount_units
        on mapped.concept = amount_units.concept and mapped.amount_key = amount_units.unit
),

-- Few entries share their minute and their names with another, and only those need sorting to find the copies.
shared_minutes as (
    select encounters.encounter_key, entries.start_minute, entries.code, entries.name, entries.item
    from {{ ref('all_intervals') }} as entries
    inner join {{ ref('core_encounters') }} as encounters
        on entries.source = encounters.source and entries.encounter_id = encounters.encounter_id
    where not entries.is_order
    group by encounters.encounter_key, entries.start_minute, entries.code, entries.name, entries.item
    having count(*) > 1
),

repaired as (
    select
        converted.*,
        repairs.reason as unit_slip,
        converted.converted_rate * coalesce(repairs.factor, 1) as final_rate,
        converted.kind = 'amount' and shared_minutes.encounter_key is not null as may_be_a_copy
    from converted
    left join {{ ref('repairs') }} as repairs
        on converted.concept = repairs.concept and converted.converted_rate between repairs.low and repairs.high
    left join shared_minutes
        on
            converted.encounter_key = shared_minutes.encounter_key
            and converted.start_minute = shared_minutes.start_minute
            {%- for column in ['code', 'name', 'item'] %}
                and converted.{{ column }} is not distinct from shared_minutes.{{ column }}
            {%- endfor %}
),

numbered as (
    select repaired.*, 1 as copy_number from repaired where not may_be_a_copy

    union all

    select
        repaired.*,
        -- A running fluid's end and total come later, so they cannot tell it from its copy.
        row_number() over (
            partition by
                encounter_key, concept, code, name, item, is_order, refusal, start_minute, raw_rate,
                case when not accrues then last_minute end,
                case when not accrues then amount end
            order by start_known_minute asc, last_minute desc nulls first, row_id asc
        )
    from repaired
    where may_be_a_copy
),

judged as (
    select
        numbered.*,
        case
            when refusal is not null then refusal
            when encounter_key is null then 'belongs to no known encounter'
            when start_minute is null then 'no time'
            when end_minute < start_minute then 'ends before it starts'
            when route_kind = 'local' then 'not a systemic route'
            when is_order and (is_dose or is_infusion or kind = 'amount') then 'an order shows no infusion running'
            when is_infusion and (route_kind = 'other' or (manner = 'at_once' and not has_rate))
                then 'a single dose, not an infusion'
            -- A concept on request casts no doubt on its feed, so its drug is kept as on at an unknown dose.
            when raw_rate is null and rate_text is not null and not is_on_request
                then 'text that is no number or known term'
            when raw_rate < 0 then 'below the plausible range'
            when kind != 'amount' then null
            -- Two units of blood are often charted alike.
            when copy_number > 1 and (concept != 'blood_products' or item is not null) then 'repeats another row'
            when accrues and converted_rate is null then 'unknown unit'
            when accrues and converted_rate / 60 > high then 'above the plausible range'
            when accrues then null
            when amount is null then 'no value'
            when volume is null then 'unknown unit'
            when volume < 0 then 'below the plausible range'
            when volume > high then 'above the plausible range'
        end as fault,
        -- The dose is wrong, but the drug was running.
        case
            when is_dose and final_rate > high then 'an implausible dose, kept as on at an unknown dose'
            when ends_far_off then 'an end far in the future, moved to the end of the encounter'
            else unit_slip
        end as repair
    from numbered
)

select
    source,
    encounter_key,
    concept,
    start_minute,
    last_minute + rest_of_day as end_minute,
    start_known_minute as known_minute,
    -- A dose that needs a weight is not known before the weight is.
    greatest(start_known_minute, case when by_weight is not null then weight_known_minute end) as rate_known_minute,
    precision_minutes,
    {{ exact("case
        when fault is not null then null
        when kind = 'amount' then case when accrues then converted_rate end
        when is_dose and converted_rate is null and amount = 0 then 0
        when is_dose then coalesce(case when final_rate <= high then final_rate end, " ~ unknown_dose() ~ ")
        when raw_rate = 0 then 0
        else coalesce(fixed_value, 1)
    end") }} as rate,
    {{ exact("case when fault is null and kind = 'amount' and not accrues then volume end") }} as volume,
    is_order,
    is_a_total or (manner = 'running' and is_amount_only) is true as is_total,
    is_amount_only is true as is_amount_only,
    coalesce(route_kind = 'intravenous', false) as is_intravenous,
    case when fault is not null then 'rejected' when repair is not null then 'repaired' else 'kept' end as status,
    coalesce(fault, repair) as reason,
    case when coalesce(fault, repair) is not null and not is_order then coalesce(raw_rate, amount) end as raw_value,
    case when fault is not null and not is_order then coalesce(rate_key, amount_key) end as raw_unit,
    coalesce(name, code) as code,
    -- The next five are for `treatments` alone. An antibiotic's `rate` is a flag, so its dose is kept as written.
    code as item_code,
    coalesce(label, name) as label,
    route_name as route,
    case when kind = 'event' then coalesce(raw_rate, amount) end as dose,
    case when kind != 'event' then null when raw_rate is null then amount_key else rate_key end as dose_unit,
    origin,
    row_id,
    fact_part as part
from judged
