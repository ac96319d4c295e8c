{{ config(schema='adapters', materialized=read_anew()) }}

-- Every interval of a concept, with its rate and volume in the concept's unit.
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
)

select
    converted.*,
    repairs.reason as unit_slip,
    converted.converted_rate * coalesce(repairs.factor, 1) as final_rate
from converted
left join {{ ref('repairs') }} as repairs
    on converted.concept = repairs.concept and converted.converted_rate between repairs.low and repairs.high
