{{ config(materialized='ephemeral') }}

-- Every usable entry of a drug or a fluid, stops included, whether it came as an interval or as an observation.
with concepts as (
    select concept, kind, unit, carry_hours
    from {{ ref('all_concepts') }}
    where concept in (select concept from {{ ref('all_ingredients') }})
),

entries as (
    select
        source, encounter_key, concept, item_code as code, label, route, start_minute, end_minute, known_minute,
        rate_known_minute, precision_minutes, rate, volume, dose, dose_unit, is_order, is_total, is_amount_only,
        origin, row_id
    from {{ ref('core_intervals') }}
    where status != 'rejected'

    union all

    select
        observations.source, observations.encounter_key, observations.concept, observations.code, observations.item,
        null,
        observations.event_minute, observations.event_minute, observations.known_minute, observations.known_minute,
        observations.precision_minutes,
        case when concepts.kind != 'amount' then observations.value end,
        case when concepts.kind = 'amount' then observations.value end,
        null, null, false, false, false, observations.origin, observations.row_id
    from {{ ref('core_observations') }} as observations
    inner join concepts on observations.concept = concepts.concept
    where observations.value is not null
)

select entries.*, concepts.kind, concepts.unit, 60 * concepts.carry_hours as carry_minutes
from entries
inner join concepts on entries.concept = concepts.concept
