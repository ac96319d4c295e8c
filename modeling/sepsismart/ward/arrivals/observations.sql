-- `item` keeps apart what had different codes, or came from different monitors.
select
    encounter_id, concept as code, value, event_minute + shift as event_minute,
    known_minute + shift as known_minute, 'o' || hash(facts) as event_id, is_unverified,
    concat_ws('|', code, item, case when is_unverified then origin end) as item,
    known_minute + shift as arrival
from core.observations as facts
inner join beds using (encounter_key)
inner join core.encounters using (encounter_key)
where value is not null
