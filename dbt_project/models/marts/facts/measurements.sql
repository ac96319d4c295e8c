{{ config(materialized=long_view()) }}

select
    timelines.source,
    timelines.encounter_id,
    timelines.stay_id,
    facts.concept,
    cast(facts.value as double) as value,
    concepts.unit,
    {{ on_every_clock('facts', ['event', 'known']) }},
    facts.precision_minutes,
    facts.is_unverified,
    facts.code,
    facts.origin,
    facts.row_id,
    facts.part
from {{ stored('core_observations') }} as facts
inner join {{ stored('timelines') }} as timelines on {{ on_timeline('facts', 'event_minute') }}
inner join {{ stored('measured_concepts') }} as concepts on facts.concept = concepts.concept
left join {{ stored('repeated_amounts') }} as copies
    on
        facts.encounter_key = copies.encounter_key
        and facts.origin = copies.origin
        and facts.row_id = copies.row_id
        and facts.part = copies.part
where facts.value is not null and copies.encounter_key is null
