-- The input contract's tables as they stood at one hour of each sampled stay.

-- One stay a patient. A third are cut at hour 24, where mortality is predicted.
create table cuts as
with spans as (
    select source, stay_id, first_hour, last_hour
    from published.main.stored_feature_timelines
    where first_hour is not null
),

candidates as (
    select
        stays.*,
        encounters.encounter_order,
        hash(source, stay_id) as draw,
        case
            when draw % 3 = 0 and 24 between spans.first_hour and spans.last_hour then 24
            else spans.first_hour + (draw // 3 % (spans.last_hour - spans.first_hour + 1))::integer
        end as hour
    from spans
    inner join published.core.stays as stays using (source, stay_id)
    inner join (select encounter_key, encounter_order from published.core.encounters) as encounters
        using (encounter_key)
    qualify row_number() over (partition by source, stays.patient_id order by draw) = 1
)

select source, stay_id, encounter_id, patient_id, encounter_order, hour, start_minute + 60 * hour as minute
from candidates
qualify row_number() over (partition by source order by hash(draw)) <= getvariable('sample_size');

-- A patient's earlier encounters are history, and stay whole.
create temporary table horizons as
select source, encounter_id, minute, false as is_history from cuts
union all
select source, encounters.encounter_id, null, true
from published.core.encounters as encounters
inner join cuts using (source, patient_id)
where encounters.encounter_order < cuts.encounter_order;

create temporary table cut_encounters as
select facts.* replace (if(discharge_minute > minute, null, discharge_minute) as discharge_minute)
from adapters.all_encounters as facts
inner join horizons using (source, encounter_id);

create temporary table cut_stays as
select facts.* replace (least(end_minute, minute) as end_minute)
from adapters.all_stays as facts
inner join horizons using (source, encounter_id)
where is_history or start_minute <= minute;

create temporary table cut_observations as
select facts.*
from adapters.all_observations as facts
inner join horizons using (source, encounter_id)
left join core.code_map using (source, code)
left join seeds.concepts using (concept)
where is_history or (
    event_minute <= minute
    and coalesce(
        known_minute, event_minute + if(precision_minutes > 1, precision_minutes, 0) + lag_minutes, event_minute
    ) <= minute
    and not (known_minute is null and concept is not null and lag_minutes is null)
);

-- Of what is still running, the end and the total lie in the future.
create temporary table cut_intervals as
select facts.* replace (
    if(end_minute > minute, null, end_minute) as end_minute,
    if(end_minute > minute, null, amount) as amount
)
from adapters.all_intervals as facts
inner join horizons using (source, encounter_id)
where
    is_history
    or greatest(known_minute, start_minute + if(precision_minutes > 1, precision_minutes, 0)) <= minute;

create temporary table cut_attributes as
select facts.*
from adapters.all_attributes as facts
inner join horizons using (source, encounter_id)
where is_history or known_minute <= minute;

create temporary table cut_outcomes as
select * from adapters.all_outcomes limit 0;
