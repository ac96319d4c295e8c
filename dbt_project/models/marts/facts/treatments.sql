{{ config(materialized=long_view()) }}

select
    timelines.source,
    timelines.encounter_id,
    timelines.stay_id,
    drugs.ingredient,
    drugs.class,
    facts.route,
    cast(facts.dose as double) as dose,
    facts.dose_unit,
    facts.is_order,
    {{ on_every_clock('facts', ['start', 'end', 'known']) }},
    case when facts.dose is not null then coalesce(facts.late_dose_minute, facts.known_minute) end
    - timelines.zero_minute as dose_known_minute,
    facts.precision_minutes,
    drugs.name,
    facts.origin,
    facts.row_id
from {{ stored('stored_treatments') }} as facts
inner join {{ stored('timelines') }} as timelines on {{ on_timeline('facts', 'start_minute') }}
inner join {{ stored('ingredient_map') }} as drugs on facts.drug_key = drugs.drug_key
