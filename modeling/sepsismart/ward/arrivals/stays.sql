-- A stay is told at its start without its end, and again when it ends.
select
    stay_id, stays.encounter_id, stays.start_minute + shift as start_minute, stays.first_hour,
    age_years, sex, care_unit, setting, bed,
    case when has_ended then coalesce(end_minute, stays.start_minute + 60 * last_hour) + shift
    end as end_minute,
    case when has_ended then coalesce(end_minute, stays.start_minute + 60 * last_hour)
        else stays.start_minute
    end + shift as arrival
from core.stays as stays
inner join beds using (encounter_key)
inner join (select stay_key, last_hour from clinical.stay_spans) using (stay_key)
cross join (values (false), (true)) as versions (has_ended)
