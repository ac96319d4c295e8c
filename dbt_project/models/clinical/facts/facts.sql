{{ config(materialized='ephemeral') }}

-- An encounter's facts, once for each of its stays, in minutes from that stay's start.
select
    spans.stay_key,
    facts.concept,
    facts.event_minute - spans.start_minute as event_minute,
    facts.known_minute - spans.start_minute as known_minute,
    facts.value,
    facts.origin,
    facts.row_id,
    facts.only_clock
from {{ ref('encounter_facts') }} as facts
inner join {{ ref('stay_spans') }} as spans on facts.encounter_key = spans.encounter_key
where
    {{ in_shard_of_encounters('facts.encounter_key') }}
    and facts.event_minute - spans.start_minute between -2000000 and 60 * greatest(spans.last_hour, 24)
