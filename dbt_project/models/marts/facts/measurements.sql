{{ config(materialized='view' if target.type == 'duckdb' else 'table') }}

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
from {{ ref('core_observations').include(database=false) }} as facts
inner join {{ ref('timelines').include(database=false) }} as timelines on {{ on_timeline('facts', 'event_minute') }}
inner join {{ ref('measured_concepts').include(database=false) }} as concepts on facts.concept = concepts.concept
where
    facts.value is not null
    and not exists (
        select 1 from {{ ref('repeated_amounts').include(database=false) }} as copies
        where
            copies.encounter_key = facts.encounter_key
            and copies.origin = facts.origin
            and copies.row_id = facts.row_id
            and copies.part = facts.part
    )
