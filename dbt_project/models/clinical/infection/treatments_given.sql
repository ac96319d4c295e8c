{{ config(materialized='ephemeral') }}

-- The antibiotics, vasopressors and crystalloids of `treatments`, on the encounter's clock.
select
    facts.encounter_key,
    drugs.class,
    drugs.ingredient,
    facts.route,
    facts.start_minute,
    facts.start_minute + facts.precision_minutes - 1 as latest_minute,
    facts.end_minute,
    facts.precision_minutes,
    cast(facts.dose as double) as dose,
    facts.dose_unit,
    facts.is_order
from {{ ref('stored_treatments') }} as facts
inner join {{ ref('ingredient_map') }} as drugs on facts.drug_key = drugs.drug_key
where drugs.class = 'antibiotic' or (drugs.class in ('vasopressor', 'crystalloid') and not facts.is_order)
