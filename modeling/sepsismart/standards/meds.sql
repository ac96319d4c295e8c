-- The events of MEDS, from record.sql. Their codes have the forms of MEDS's own conversion of MIMIC-IV.
set variable zone = (select coalesce(time_zone, 'UTC') from exported);

-- The end of the whole record. Each shard sees only its own admissions, so this is found first.
set variable last_minute = (select max(event_minute) from charted);

-- MEDS has no time zones, so a time is the hospital's own. Converting one is slow, even to UTC.
create temp macro clock(minute) as case
    when getvariable('zone') = 'UTC' then make_timestamp(minute * 60000000)
    else timezone(getvariable('zone'), to_timestamp(minute * 60))
end;

create temp macro part(words) as coalesce(regexp_replace(trim(words, '/'), '//+', '/', 'g'), 'UNK');

-- MEDS wants whole numbers. Unless every id is one, the patients are numbered, and patient_ids.parquet has the key.
create temp table subjects as
select
    patient_id,
    case
        when bool_and(try_cast(patient_id as bigint)::varchar is not distinct from patient_id) over ()
            then try_cast(patient_id as bigint)
        else row_number() over (order by patient_id)
    end as subject_id,
    case min(fold) when 0 then 'held_out' when 1 then 'tuning' else 'train' end as split
from marts.encounters
where source = getvariable('source')
group by patient_id;

create temp view admission_events as
select encounter_key, admit_minute as minute, 'HOSPITAL_ADMISSION' as code, age_years, site, period from admissions

union all by name

select
    encounter_key,
    discharge_minute as minute,
    'HOSPITAL_DISCHARGE//' || case
        when died_hospital then 'DIED'
        when died_hospital is null then 'OUTCOME UNKNOWN'
        else coalesce(upper(replace(destinations.value_text, '_', ' ')), 'ALIVE')
    end as code,
    clock(followed_minute) as followed_time
from admissions
left join (
    select encounter_key, min(value_text) as value_text from noted where name = 'discharged_to' group by all
) as destinations using (encounter_key)
where discharge_minute is not null or died_hospital is not null

union all by name

select
    encounter_key, start_minute as minute, concat_ws('//', 'ICU_ADMISSION', part(care_unit), setting) as code,
    stay_id as icustay_id, age_years
from unit_stays

union all by name

select encounter_key, end_minute as minute, 'ICU_DISCHARGE//' || part(care_unit) as code, stay_id as icustay_id
from unit_stays
where end_minute is not null

union all by name

select encounter_key, start_minute as minute, concat_ws('//', 'TRANSFER_TO', setting, part(care_unit)) as code
from places

union all by name

select encounter_key, end_minute as minute, 'TRANSFER_TO//discharge//UNK' as code
from places
qualify
    end_minute < coalesce(lead(start_minute) over (partition by encounter_key order by start_minute), end_minute + 1)

union all by name

-- What is known only at discharge is dated then, and so never reaches a model early.
select
    encounter_key,
    coalesce(known_minute, discharge_minute, getvariable('last_minute')) as minute,
    case
        when name like 'icd%' and stay_id is null then concat_ws(
            '//', if(name like '%procedure', 'PROCEDURE', 'DIAGNOSIS'), 'ICD', regexp_extract(name, '\d+'), value_text
        )
        else concat_ws('//', 'ATTRIBUTE', part(name), part(value_text))
    end as code,
    value as numeric_value,
    case when code like 'ATTRIBUTE%' then value_text end as text_value,
    stay_id as icustay_id,
    clock(known_minute) as known_time
from noted
inner join admissions using (encounter_key)
where name != 'discharged_to';

create temp view charted_events as
select
    encounter_key,
    event_minute as minute,
    concat_ws('//', if(item is null, 'LAB', 'SUBJECT_FLUID_OUTPUT'), concept, part(unit)) as code,
    value as numeric_value,
    item as text_value,
    clock(known_minute) as known_time,
    nullif(precision_minutes, 1) as precision_minutes,
    nullif(is_unverified, false) as is_unverified
from charted

union all by name

select
    encounter_key, event_minute as minute, 'UNREAD//' || concept as code, reason as text_value,
    nullif(precision_minutes, 1) as precision_minutes
from doubts

union all by name

select distinct
    encounter_key, event_minute as minute, 'CULTURE//' || part(specimen) as code, test as order_id,
    specimen_id as text_value, nullif(precision_minutes, 1) as precision_minutes
from specimens
semi join admissions using (encounter_key)

union all by name

-- A result with no time of its own is dated at discharge.
select distinct
    encounter_key,
    coalesce(known_minute, greatest(discharge_minute, event_minute)) as minute,
    concat_ws('//', 'CULTURE_RESULT', part(organism), part(antibiotic), part(interpretation)) as code,
    test as order_id,
    case when known_minute is null then 'time unknown' end as text_value
from specimens
inner join admissions using (encounter_key)
where organism is not null or known_minute is not null;

-- A start and its end are two events, so that the start does not tell how long it will last.
create temp view treatment_events as
with named as (
    select
        given.*,
        concat_ws('//', nullif(ingredient, concept), coalesce(concept, part(name))) as what,
        case
            when is_order then ['MEDICATION//START', 'MEDICATION//STOP']
            when concept in (select concept from seeds.ingredients) then ['INFUSION_START', 'INFUSION_END']
            else ['PROCEDURE//START', 'PROCEDURE//END']
        end as kinds
    from given
    semi join admissions using (encounter_key)
)

select
    encounter_key,
    start_minute as minute,
    concat_ws('//', kinds[1], what) as code,
    coalesce(rate, case when is_order then amount end) as numeric_value,
    case when rate is not null then rate_unit when is_order then amount_unit end as unit,
    name as text_value,
    route,
    number::varchar as order_id,
    clock(known_minute) as known_time,
    nullif(precision_minutes, 1) as precision_minutes,
    nullif(is_total, false) as is_total
from named

union all by name

select
    encounter_key,
    end_minute as minute,
    concat_ws('//', kinds[2], what) as code,
    case when not is_order then amount end as numeric_value,
    case when numeric_value is not null then amount_unit end as unit,
    number::varchar as order_id
from named
where end_minute is not null;

create temp view events as
with events as (
    select patient_id, encounter_id as hadm_id, events.*
    from (from admission_events union all by name from charted_events union all by name from treatment_events) as events
    inner join admissions using (encounter_key)

    union all by name

    select patient_id, 'GENDER//' || upper(sex[1]) as code from patients where sex is not null

    union all by name

    select patient_id, birth_date::timestamp as birth, 'MEDS_BIRTH' as code from patients where birth_date is not null

    union all by name

    select patient_id, death_minute as minute, 'MEDS_DEATH' as code from patients where death_minute is not null
)

select
    subject_id,
    coalesce(birth, clock(minute)) as time,
    code,
    numeric_value::float as numeric_value,
    text_value,
    events.* exclude (patient_id, encounter_key, minute, birth, code, numeric_value, text_value)
from events
inner join subjects using (patient_id);

-- Subjects go by their first encounter's key, so that a shard's facts lie close together in the warehouse.
create temp table sharded_admissions as
with sizes as (
    select encounter_key, count(*) as events from main.stored_observations group by encounter_key
    union all
    select encounter_key, 2 * count(*) as events from given group by encounter_key
    union all
    select encounter_key, 10 as events from admissions
),

shards as (
    select
        subject_id,
        patient_id,
        split,
        (sum(sum(events)) over (partition by split order by min(encounter_key)) - sum(events))::bigint
        // getvariable('shard_size') as shard
    from sizes
    inner join admissions using (encounter_key)
    inner join subjects using (patient_id)
    group by subject_id, patient_id, split
)

select split, shard, admissions.* from admissions inner join shards using (patient_id) order by split, shard;

create temp table used_codes (code varchar);

create temp view code_metadata as
with codes as (
    select
        code,
        string_split(code, '//') as parts,
        parts[1] in ('LAB', 'SUBJECT_FLUID_OUTPUT') as is_charted,
        -- The characters of a diagnosis code that come before its dot.
        if(parts[3] = '9' and parts[4] like 'E%', 4, 3) as stem
    from used_codes
),

-- The first code of each is its usual one. A concept such as glucose stands for several.
standard as (
    select
        code like 'LOINC/%' as is_test,
        if(is_test, concept, lower(label)) as word,
        arg_min(code, rowid) as code
    from seeds.standard_codes
    where code like 'LOINC/%' or code like 'RxNorm/%'
    group by all
)

select
    codes.code,
    concepts.description,
    case
        when parts[1] = 'DIAGNOSIS' then [format('ICD{}CM/{}', parts[3], case
            when length(parts[4]) <= stem then parts[4]
            else parts[4][:stem] || '.' || parts[4][stem + 1:]
        end)]
        when standard.code is not null then [standard.code]
    end as parent_codes
from codes
left join seeds.concepts on concepts.concept = if(is_charted, parts[2], parts[-1])
left join standard
    on
        standard.word = if(parts[1] = 'MEDICATION', parts[3], parts[2])
        and standard.is_test = is_charted
        and concepts.concept is not null;
