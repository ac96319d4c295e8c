-- An attribute arrives when it became known.
select
    encounters.encounter_id, stays.stay_id, name, value, value_text,
    known_minute + shift as known_minute, known_minute + shift as arrival
from core.attributes as facts
inner join beds using (encounter_key)
inner join core.encounters as encounters using (encounter_key)
left join core.stays as stays on facts.stay_key = stays.stay_key
where known_minute is not null
