-- One source's record, as both exports read it. Every minute here counts from 1970: in UTC if the source has a time
-- zone, and otherwise on the source's own clock.
create temp view exported as
select source, is_synthetic, max(nullif(timelines.time_zone, 'UTC')) as time_zone
from meta.sources
inner join main.timelines using (source)
where source = getvariable('source')
group by all;

-- Drugs that are none of ours are not exported, and they may be all that shows a hospital's feed.
create temp view recorded_feeds as
select feed, scope, list(site order by site) filter (is_recorded) as sites
from meta.feeds
left join clinical.site_feeds using (source, feed)
where source = getvariable('source') and scope in ('all', 'by_site')
group by all;

-- A source with no calendar gets a made-up one: a patient's first admission on 1 January 2200, and each later one
-- two years on.
create temp table admissions as
with clocks as (
    select encounter_key, min(minutes_to_calendar) as shift from main.timelines group by encounter_key
),

follow_up as (
    select stays.encounter_key, max(stays.start_minute + outcomes.followed_minute) as followed_minute
    from core.stays
    inner join core.outcomes using (stay_key)
    group by stays.encounter_key
),

shifted as (
    select
        encounters.*,
        clocks.shift is not null as has_calendar,
        coalesce(
            clocks.shift,
            epoch(date '2200-01-01') // 60 - coalesce(encounters.admit_minute, 0) + 730 * 1440 * (
                row_number() over (partition by patient_id order by encounter_order, encounter_id) - 1
            )
        )::bigint as shift
    from core.encounters
    left join clocks using (encounter_key)
    where encounters.source = getvariable('source')
)

select
    encounter_key,
    encounter_id,
    shifted.patient_id,
    shifted.site,
    shifted.period,
    shift,
    admit_minute + shift as admit_minute,
    shifted.discharge_minute + shift as discharge_minute,
    mart.age_years,
    mart.sex,
    mart.died_hospital,
    -- On a made-up calendar, a date of death would claim a survival from each earlier admission.
    case
        when has_calendar or count(*) over (partition by shifted.patient_id) = 1
            then mart.death_minute + admit_minute + shift
    end as death_minute,
    mart.death_precision_minutes,
    follow_up.followed_minute + shift as followed_minute
from shifted
inner join marts.encounters as mart using (source, encounter_id)
left join follow_up using (encounter_key);

-- The warehouse holds ages and no birth dates, so a birth is 1 January of the year that the first age points to.
create temp view patients as
select
    patient_id,
    min(sex) as sex,
    arg_min(make_date(year(make_timestamp(admit_minute * 60000000)) - floor(age_years)::integer, 1, 1), admit_minute)
        as birth_date,
    arg_min(death_minute, (death_precision_minutes, death_minute)) as death_minute
from admissions
group by patient_id;

create temp view unit_stays as
select
    encounter_key,
    stay_key,
    stay_id,
    start_minute + shift as start_minute,
    end_minute + shift as end_minute,
    stays.age_years,
    care_unit,
    coalesce(setting, 'icu') as setting
from core.stays
inner join admissions using (encounter_key);

create temp view places as
select encounter_key, start_minute + shift as start_minute, end_minute + shift as end_minute, setting, care_unit
from core.unit_periods
inner join admissions using (encounter_key);

-- `test` numbers what one specimen went through, such as a stain and a culture.
create temp table specimens as
select
    encounter_key,
    specimen_id,
    dense_rank() over (order by encounter_key, specimen_id, specimen_name, event_minute)::varchar as test,
    specimen_name as specimen,
    case when is_screen then 'screen' when laboratory_rows.specimen = 'blood' then 'blood_culture' else 'culture' end
        as concept,
    event_minute + shift as event_minute,
    known_minute + shift as known_minute,
    precision_minutes,
    organism_name as organism,
    case when laboratory_rows.organism is not null then true when not is_unreported then false end as grew,
    antibiotic,
    interpretation
from clinical.laboratory_rows
inner join admissions using (encounter_key);

create temp view charted as
select
    encounter_key,
    concept,
    event_minute + shift as event_minute,
    known_minute + shift as known_minute,
    precision_minutes,
    value::double as value,
    concepts.unit,
    is_unverified,
    -- Volumes that are alike in everything but this are no copies of each other.
    case when concepts.kind = 'amount' then concat_ws(' ', code, item) end as item
from main.stored_observations
inner join admissions using (encounter_key)
inner join seeds.concepts as concepts using (concept)
anti join main.repeated_amounts using (encounter_key, origin, row_id, part)
-- `specimens` has these.
anti join clinical.laboratory_rows as results
    on
        concept in ('culture', 'blood_culture', 'screen', 'culture_positive')
        and admissions.encounter_key = results.encounter_key
        and stored_observations.origin = results.origin
        and stored_observations.row_id is not distinct from results.row_id
-- Ventilation that only follows from another concept will follow from it again.
where value is not null and not (concept = 'ventilation' and part between 100 and 199);

-- What was given or ordered. `rate` is NULL for an unknown dose, and 0 for a stop.
create temp table given as
with shown as (
    select distinct encounter_key, origin, row_id from main.stored_treatments
)

select
    row_number() over (order by encounter_key, start_minute, intervals.concept, origin, row_id, part) as number,
    encounter_key,
    intervals.concept,
    concepts.kind,
    nullif(drugs.ingredient, 'unspecified') as ingredient,
    coalesce(drugs.name, intervals.code) as name,
    start_minute + shift as start_minute,
    case
        when is_amount_only then start_minute
        when precision_minutes > 1 then end_minute - precision_minutes
        else end_minute
    end + shift as end_minute,
    rate_known_minute + shift as known_minute,
    precision_minutes,
    case
        when concepts.kind = 'event' and rate > 0 then case when dose_unit like '%/h%' then dose end
        else nullif(rate, 0.0001)
    end::double as rate,
    case concepts.kind when 'event' then dose_unit when 'amount' then 'mL/h' else concepts.unit end as rate_unit,
    case when concepts.kind != 'event' then volume when dose_unit not like '%/h%' then dose end::double as amount,
    case when concepts.kind = 'event' then dose_unit else 'mL' end as amount_unit,
    route,
    is_order,
    is_total and not is_amount_only as is_total,
    60 * concepts.carry_hours as carry_minutes
from core.intervals
inner join admissions using (encounter_key)
inner join seeds.concepts as concepts on intervals.concept = concepts.concept
left join shown using (encounter_key, origin, row_id)
left join main.ingredient_map as drugs
    on
        intervals.source = drugs.source
        and intervals.concept = drugs.concept
        and coalesce(intervals.item_code, '') = drugs.code
        and coalesce(intervals.label, '') = drugs.label
-- An amount with no rate counts only where it shows that a drip runs.
where
    status != 'rejected'
    and (not is_amount_only or rate = 0 or shown.origin is not null)
    and not (intervals.concept = 'ventilation' and part between 100 and 199)

union all by name

-- A drug that nothing recognises may be an antibiotic, and without it an unknown label would become a negative.
select
    -row_number() over (order by encounter_key, start_minute, name) as number,
    encounter_key,
    name,
    start_minute + shift as start_minute,
    end_minute + shift - case when precision_minutes > 1 then precision_minutes else 0 end as end_minute,
    known_minute + shift as known_minute,
    precision_minutes,
    'intravenous' as route,
    true as is_order,
    false as is_total
from core.unread_intervals
inner join admissions using (encounter_key)
where is_unrecognised and feed = 'medications';

-- So may a row of an antibiotic or a culture that could not be used.
create temp view doubts as
with rejected as (
    select encounter_key, concept, event_minute, precision_minutes, reason
    from main.stored_observations
    where status = 'rejected'

    union all

    select encounter_key, concept, start_minute, precision_minutes, reason
    from core.intervals
    -- An order that stops up to 30 days before it starts was cancelled, and casts no doubt.
    where
        status = 'rejected'
        and not (reason = 'ends before it starts' and is_order and end_minute >= start_minute - 43200)
)

select
    encounter_key,
    concept,
    case when reason != 'a time years from the admission' then event_minute + shift end as event_minute,
    precision_minutes,
    reason
from rejected
inner join admissions using (encounter_key)
where
    concept in ('antibiotic', 'culture', 'blood_culture')
    and regexp_matches(reason, '^(no time|a time years|ends before|named in a note|text that|unknown unit)|plausible');

create temp view noted as
select encounter_key, stay_id, name, value, value_text, known_minute + shift as known_minute
from core.attributes
inner join admissions using (encounter_key)
left join unit_stays using (encounter_key, stay_key);
