-- What runs is told without its end, and again when it ends.
with weights as (
    select encounter_key, first(value order by known_minute, value) as weight
    from core.observations semi join beds using (encounter_key)
    where concept = 'weight' and value is not null group by encounter_key
),

weight_units as (
    select distinct on (concept) concept, unit as weight_unit, factor, by_weight
    from seeds.units where by_weight is not null order by concept, factor != 1, unit
),

-- A dose that waited for a weight is told as it was charted, not per kilogram, so that it waits again.
usable as (
    select
        encounter_key, 'i' || facts.rowid as event_id, concept as code, is_order, is_total,
        start_minute, end_minute, known_minute,
        case
            when is_amount_only or (kind != 'amount' and rate = 0.0001) then null  -- An unknown dose.
            when rate_known_minute > known_minute
                then rate::double * if(by_weight = 'divide', weight, 1 / weight) / factor
            else rate
        end as rate,
        case
            when rate_known_minute > known_minute then weight_unit
            when kind = 'amount' then 'ml/h'
            else concepts.unit
        end as rate_unit,
        if(is_amount_only, sign(rate), volume) as amount,
        case when is_intravenous then 'iv' end as route,
        rate is not null and not is_amount_only as runs,
        if(is_amount_only, known_minute, greatest(end_minute, known_minute)) as ended_minute
    from core.intervals as facts
    semi join beds using (encounter_key)
    inner join seeds.concepts as concepts using (concept)
    left join weights using (encounter_key)
    left join weight_units using (concept)
    where status != 'rejected'
),

-- A row that the build could not read leaves its feed in doubt. So does one of that feed with no readable rate.
unread as (
    select
        encounter_key, 'u' || facts.rowid as event_id, code, name, '?' as rate_text, 'ml/h' as rate_unit,
        start_minute, end_minute, known_minute,
        true as runs,
        greatest(end_minute, known_minute) as ended_minute
    from core.unread_intervals as facts
    semi join beds using (encounter_key)
    inner join (select feed, min(concept) as code from seeds.concepts group by feed) using (feed)
)

select
    encounter_id, event_id, event_id as item, code, name, is_order, is_total, route,
    rate, rate_text, rate_unit, amount,
    start_minute + shift as start_minute, known_minute + shift as known_minute,
    case when has_ended then end_minute + shift end as end_minute,
    if(has_ended, ended_minute, known_minute) + shift as arrival
from (from usable union all by name from unread)
inner join beds using (encounter_key)
inner join core.encounters using (encounter_key)
cross join (values (false), (true)) as versions (has_ended)
where if(has_ended, end_minute is not null, runs and coalesce(end_minute > known_minute, true))
