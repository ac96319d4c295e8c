{{ config(schema='main', alias='stored_observations', materialized='by_source', meta={
    'sort_by': 'encounter_key', 'by_concept': true,
    'few_values': ['source', 'concept', 'status', 'reason', 'raw_unit', 'code', 'origin'],
}) }}

-- Every observation of a concept, in the concept's unit. A rejected one stays, with a NULL value.
with codes as (
    select code_concepts.*, concept in (select concept from {{ ref('text_values') }}) as has_terms
    from {{ ref('code_concepts') }} as code_concepts
    where concept is not null
),

-- Text is read only where it can matter, since most rows repeat their number as text.
mapped as (
    select
        facts.source,
        facts.origin,
        facts.row_id,
        facts.part + codes.later_parts as part,
        codes.later_parts > 0 as is_second,
        facts.code,
        facts.event_minute,
        facts.known_minute,
        facts.precision_minutes,
        facts.rejection,
        facts.is_unverified,
        facts.item,
        encounters.encounter_key,
        codes.concept,
        codes.value as fixed_value,
        facts.value,
        facts.value_text,
        case when codes.has_terms then lower(trim(facts.value_text)) end as term,
        case when facts.value is null or codes.value = 1 then {{ number_in('facts.value_text') }} end as text_number,
        case when facts.value is null then {{ word_after_number('facts.value_text') }} end as word,
        codes.factor as code_factor,
        coalesce(codes.unit, {{ unit_key('facts.unit') }}, codes.usual_unit) as row_unit
    from {{ ref('all_observations') }} as facts
    inner join codes on facts.source = codes.source and facts.code = codes.code
    left join {{ ref('core_encounters') }} as encounters
        on facts.source = encounters.source and facts.encounter_id = encounters.encounter_id
),

numbers as (
    select
        mapped.*,
        -- A known term outranks the number beside it: "1.0 ET/Trach" is no verbal score of 1.
        coalesce(
            terms.value, mapped.fixed_value, mapped.value, mapped.text_number,
            -- Beside an FiO2, L is a flow in litres, and no flag.
            case
                when cell_units.unit is not null or (mapped.word in {{ result_flags() }} and mapped.concept != 'fio2')
                    then {{ leading_number('mapped.value_text') }}
            end
        ) as raw_value,
        -- A unit inside the cell outranks the row's.
        coalesce(case when coalesce(terms.value, mapped.fixed_value) is null then cell_units.unit end, mapped.row_unit)
            as unit,
        -- An item that is a sign of treatment shows none when it says "Other", or 0.
        case
            when terms.term is not null then terms.value is null
            when mapped.fixed_value = 1 and mapped.value_text is null then mapped.value = 0
            when mapped.fixed_value = 1 then mapped.text_number = 0
        end as says_nothing
    from mapped
    left join {{ ref('text_values') }} as terms on mapped.concept = terms.concept and mapped.term = terms.term
    left join {{ ref('unit_map') }} as cell_units
        on mapped.concept = cell_units.concept and mapped.word = cell_units.unit
    -- The number in an oxygen device's row is its level, so only a term can tell a second concept's flag.
    where not (mapped.is_second and mapped.row_unit = 'flag' and coalesce(terms.value, mapped.fixed_value) is null)
),

converted as (
    select
        numbers.*,
        concepts.low,
        concepts.high,
        concepts.lag_minutes,
        case
            when numbers.unit is null then numbers.raw_value
            when units.by_weight is null then numbers.raw_value * units.factor + units.shift
        end * numbers.code_factor as converted_value
    from numbers
    inner join {{ ref('all_concepts') }} as concepts on numbers.concept = concepts.concept
    left join {{ ref('unit_map') }} as units on numbers.concept = units.concept and numbers.unit = units.unit
),

repaired as (
    select
        converted.*,
        repairs.reason as repair,
        coalesce(converted.converted_value * repairs.factor + repairs.shift, converted.converted_value) as final_value
    from converted
    left join {{ ref('repairs') }} as repairs
        on converted.concept = repairs.concept and converted.converted_value between repairs.low and repairs.high
),

judged as (
    select
        repaired.*,
        case
            when rejection is not null then rejection
            when encounter_key is null then 'belongs to no known encounter'
            when event_minute is null then 'no time'
            when says_nothing then 'an entry that tells nothing'
            when raw_value is null and value_text is null then 'no value'
            when raw_value is null then 'text that is no number or known term'
            when final_value is null then 'unknown unit'
            when final_value < low - 1e-9 then 'below the plausible range'
            when final_value > high + 1e-9 then 'above the plausible range'
        end as fault
    from repaired
)

select
    source,
    encounter_key,
    concept,
    event_minute,
    case
        when known_minute is not null then greatest(known_minute, event_minute)
        when precision_minutes > 1 then event_minute + precision_minutes + lag_minutes
        else event_minute + lag_minutes
    end as known_minute,
    precision_minutes,
    {{ exact('case when fault is null then final_value end') }} as value,
    is_unverified,
    item,
    case when fault is not null then 'rejected' when repair is not null then 'repaired' else 'kept' end as status,
    coalesce(fault, repair) as reason,
    case when fault is not null or repair is not null then raw_value end as raw_value,
    case when fault is not null then unit end as raw_unit,
    code,
    origin,
    row_id,
    part
from judged
where fault is null or not is_second
