{{ config(materialized='ephemeral') }}

-- An encounter's usable observations, once for each of its stays, in minutes from that stay's start.
select
    spans.stay_key,
    observations.concept,
    observations.event_minute - spans.start_minute as event_minute,
    observations.known_minute - spans.start_minute as known_minute,
    observations.precision_minutes,
    observations.value,
    observations.code,
    observations.origin,
    observations.row_id
from {{ ref('core_observations') }} as observations
inner join {{ ref('stay_spans') }} as spans on observations.encounter_key = spans.encounter_key
where
    observations.value is not null
    and observations.event_minute - spans.start_minute <= 60 * greatest(spans.last_hour, 24)
