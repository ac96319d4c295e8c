-- The tables of CLIF 2.1, from record.sql. A column that the warehouse has nothing for is NULL.
create temp macro utc(minute) as to_timestamp(minute * 60);

create temp macro category_of(wanted, words) as (
    select arg_min(category, priority) from categories where field = wanted and regexp_matches(lower(words), pattern)
);

create temp table drugs as
select
    given.*,
    encounter_id,
    categories.field,
    categories.category,
    categories.category_group,
    case
        when is_order then case when category is not null or given.concept is null then 'orders' end
        when precision_minutes > 1 then null
        -- A note that names norepinephrine is no infusion of it.
        when ingredient != given.concept and ingredient in (select concept from seeds.concepts) then null
        when field = 'continuous' then field
        -- A dose has one time in CLIF, so one that runs for hours has no place there.
        when field = 'intermittent' and rate is null and end_minute <= start_minute + 240 then field
    end as clif_table
from given
inner join admissions using (encounter_key)
left join categories
    on
        categories.field = case given.kind when 'state' then 'continuous' when 'event' then 'intermittent' end
        and regexp_full_match(given.ingredient, categories.pattern);

create temp view coded as
select charted.*, encounter_id, codes.clif_table, codes.category, codes.unit as clif_unit, codes.category_group
from charted
inner join admissions using (encounter_key)
left join codes on charted.concept = codes.concept and codes.is_exported = 'true' and charted.precision_minutes = 1;

create temp view clif_patient as
select
    patient_id,
    null::date as birth_date,
    utc(death_minute) as death_dttm,
    'Unknown' as race_category,
    'Unknown' as ethnicity_category,
    case sex when 'female' then 'Female' when 'male' then 'Male' else 'Unknown' end as sex_category,
    'Unknown or NA' as language_category
from patients;

create temp view clif_hospitalization as
with context as (
    select
        encounter_key,
        bool_or(name = 'admission_urgency' and value_text = 'elective') as is_elective,
        bool_or(name = 'admitted_from' and value_text = 'emergency_room') as is_from_ed,
        min(value_text) filter (name = 'discharged_to') as discharged_to
    from noted
    group by encounter_key
)

select
    patient_id,
    encounter_id as hospitalization_id,
    utc(admit_minute) as admission_dttm,
    utc(discharge_minute) as discharge_dttm,
    floor(age_years)::integer as age_at_admission,
    case when is_elective then 'elective' when is_from_ed then 'ed' else 'other' end as admission_type_category,
    case
        when died_hospital then 'Expired'
        when died_hospital is null then case when discharge_minute is null then 'Still Admitted' else 'Missing' end
        when discharged_to = 'home' then 'Home'
        when discharged_to = 'hospice' then 'Hospice'
        when discharged_to = 'acute_hospital' then 'Acute Care Hospital'
        else 'Other'
    end as discharge_category,
    utc(followed_minute) as followed_dttm,
    period
from admissions
left join context using (encounter_key);

-- Periods may not overlap, so time is cut wherever a stay or a location starts or ends.
create temp view clif_adt as
with cuts as (
    select encounter_key, minute, lead(minute) over (partition by encounter_key order by minute) as next_minute
    from (
        select distinct encounter_key, unnest([start_minute, end_minute]) as minute
        from (from unit_stays union all by name from places)
    )
    where minute is not null
),

pieces as (
    select
        cuts.encounter_key,
        cuts.minute,
        cuts.next_minute,
        stays.stay_id,
        -- A stay takes its unit from its first period.
        places.setting is null or cuts.minute is not distinct from stays.start_minute as is_of_stay,
        if(is_of_stay, stays.setting, places.setting) as setting,
        if(is_of_stay, stays.care_unit, places.care_unit) as care_unit
    from cuts
    left join unit_stays as stays
        on
            cuts.encounter_key = stays.encounter_key
            and cuts.minute >= stays.start_minute
            and cuts.minute < coalesce(stays.end_minute, 1e12)
    left join places
        on
            cuts.encounter_key = places.encounter_key
            and cuts.minute >= places.start_minute
            and cuts.minute < coalesce(places.end_minute, 1e12)
    where coalesce(stays.setting, places.setting) is not null

    union all

    select encounter_key, start_minute, end_minute, stay_id, true, setting, care_unit
    from unit_stays
    where end_minute <= start_minute or start_minute is null
)

select
    encounter_id as hospitalization_id,
    site as hospital_id,
    null::varchar as hospital_type,
    utc(minute) as in_dttm,
    utc(next_minute) as out_dttm,
    care_unit as location_name,
    case setting when 'step_down' then 'stepdown' when 'theatre' then 'procedural' else setting end as location_category,
    case when setting = 'icu' then coalesce(category_of('location_type', care_unit), 'general_icu') end as location_type,
    stay_id
from pieces
inner join admissions using (encounter_key);

create temp view clif_vitals as
select
    encounter_id as hospitalization_id,
    utc(event_minute) as recorded_dttm,
    concept as vital_name,
    category as vital_category,
    value as vital_value,
    utc(known_minute) as known_dttm,
    is_unverified
from coded
where clif_table = 'vitals';

create temp view clif_labs as
select
    encounter_id as hospitalization_id,
    utc(event_minute) as lab_order_dttm,
    utc(event_minute) as lab_collect_dttm,
    utc(known_minute) as lab_result_dttm,
    category_group as lab_order_category,
    coded.concept as lab_name,
    category as lab_category,
    round(value / coalesce(units.factor, 1), 4) as lab_value_numeric,
    lab_value_numeric::varchar as lab_value,
    clif_unit as reference_unit,
    'blood/plasma/serum' as lab_specimen_category
from coded
left join seeds.units on coded.concept = units.concept and lower(coded.clif_unit) = units.unit
where clif_table = 'labs';

-- CLIF's tools read the total, so it is added up where only its three parts were charted.
create temp view clif_patient_assessments as
with parts as (
    select encounter_id, event_minute, known_minute, category, category_group, value
    from coded
    where clif_table = 'patient_assessments'
),

totals as (
    select encounter_id, event_minute, max(known_minute), 'gcs_total', min(category_group), sum(value)
    from parts
    where category like 'gcs%'
    group by encounter_id, event_minute
    having list_sort(list(category)) = ['gcs_eye', 'gcs_motor', 'gcs_verbal'] and min(value) > 0
)

select
    encounter_id as hospitalization_id,
    utc(event_minute) as recorded_dttm,
    category as assessment_category,
    category_group as assessment_group,
    case when category = 'gcs_verbal' and value = 0 then 'untestable' end as categorical_value,
    case when categorical_value is null then value end as numerical_value,
    null::varchar as text_value,
    utc(known_minute) as known_dttm
from (from parts union all from totals);

create temp view therapy_hours as
select encounter_id, concept, event_minute + shift as event_minute, known_minute + shift as known_minute, value
from main.stored_derived_facts
inner join admissions using (encounter_key)
where concept in ('ventilation', 'noninvasive_ventilation', 'rrt');

-- The warehouse does not tell a cannula from a mask, so both are `Other`, with a name.
create temp view clif_respiratory_support as
with signs as (
    select encounter_id, concept, event_minute, known_minute, value from coded where clif_table = 'respiratory_support'
    union all
    select * from therapy_hours where concept != 'rrt'
),

moments as (
    select
        encounter_id,
        event_minute,
        max(known_minute) as known_minute,
        max(value) filter (concept = 'ventilation') as ventilation,
        max(value) filter (concept = 'oxygen_device') as device,
        max(value) filter (concept = 'noninvasive_ventilation') as noninvasive,
        max(value) filter (concept = 'high_flow') as high_flow,
        max(value) filter (concept = 'fio2') as fio2,
        max(value) filter (concept = 'oxygen_flow') as flow,
        max(value) filter (concept = 'peep') as peep,
        max(value) filter (concept = 'tidal_volume') as tidal_volume,
        max(value) filter (concept = 'plateau_pressure') as plateau_pressure_obs,
        max(value) filter (concept = 'peak_pressure') as peak_inspiratory_pressure_obs,
        max(value) filter (concept = 'mean_airway_pressure') as mean_airway_pressure_obs,
        max(value) filter (concept = 'minute_volume') as minute_vent_obs,
        max(value) filter (concept = 'pressure_support') as pressure_support_set,
        max(value) filter (concept = 'set_resp_rate') as resp_rate_set
    from signs
    group by all
),

in_context as (
    select
        moments.*,
        last_value(ventilation ignore nulls) over recent as last_ventilation,
        last_value(noninvasive ignore nulls) over recent as last_noninvasive
    from moments
    window recent as (partition by encounter_id order by event_minute range 480 preceding)
)

select
    encounter_id as hospitalization_id,
    utc(event_minute) as recorded_dttm,
    case
        when ventilation = 1 then case when last_noninvasive = 1 then 'NIPPV' else 'IMV' end
        when high_flow = 1 and (ventilation = 0 or last_ventilation is distinct from 1) then 'High Flow NC'
        when device = 0 and last_ventilation is distinct from 1 then 'Room Air'
        when ventilation = 0 then 'Other'
    end as device_category,
    case when device_category = 'Other' then if(device > 0, 'cannula or mask', 'off the ventilator') end as device_name,
    null::varchar as mode_category,
    null::integer as tracheostomy,
    fio2 / 100 as fio2_set,
    flow as lpm_set,
    null::double as tidal_volume_set,
    resp_rate_set,
    null::double as pressure_control_set,
    pressure_support_set,
    null::double as peak_inspiratory_pressure_set,
    null::double as inspiratory_time_set,
    peep as peep_set,
    tidal_volume as tidal_volume_obs,
    null::double as resp_rate_obs,
    plateau_pressure_obs,
    peak_inspiratory_pressure_obs,
    mean_airway_pressure_obs,
    minute_vent_obs,
    utc(known_minute) as known_dttm
from in_context
where device_category is not null or coalesce(fio2, flow, peep) is not null;

-- The warehouse does not tell continuous from intermittent therapy, and CLIF 2.1 has this table alone.
create temp view clif_crrt_therapy as
select
    encounter_id as hospitalization_id,
    utc(event_minute) as recorded_dttm,
    null::varchar as crrt_mode_category,
    null::float as blood_flow_rate,
    null::float as pre_filter_replacement_fluid_rate,
    null::float as post_filter_replacement_fluid_rate,
    null::float as dialysate_flow_rate,
    null::float as ultrafiltration_out,
    utc(min(known_minute)) as known_dttm
from (
    select encounter_id, event_minute, known_minute, value from therapy_hours where concept = 'rrt'
    union all
    select encounter_id, event_minute, known_minute, value from coded where clif_table = 'crrt_therapy'
)
where value > 0
group by encounter_id, event_minute;

-- CLIF has one dose of a drug at a time: the highest that runs. It is repeated every 12 hours, as bags are changed.
create temp view clif_medication_admin_continuous as
with drips as (
    select
        drugs.* exclude (end_minute),
        end_minute = start_minute as is_moment,
        case
            -- As in `treatments`, a rate that was charted at one moment holds until the next, if that comes soon.
            when end_minute = start_minute then coalesce(min(start_minute) over (
                partition by encounter_key, category order by start_minute
                range between 1 following and carry_minutes following
            ), start_minute + 1)
            else coalesce(end_minute, discharge_minute)
        end as end_minute,
        max(coalesce(end_minute, start_minute)) over () as last_minute
    from drugs
    inner join admissions using (encounter_key, encounter_id)
    where clif_table = 'continuous'
),

running as (
    from drips where rate is distinct from 0
),

changes as (
    select distinct
        encounter_id, category, category_group, rate_unit,
        unnest(list_append(generate_series(start_minute, coalesce(end_minute, last_minute), 720), end_minute)) as minute
    from running
),

doses as (
    select
        changes.*,
        count(running.number) > 0 as is_on,
        max(running.rate) as rate,
        arg_max(running.name, running.start_minute) as name,
        max(running.known_minute) as known_minute,
        bool_and(running.is_moment) as is_moment
    from changes
    left join running
        on changes.encounter_id = running.encounter_id and changes.category = running.category
        and changes.minute >= running.start_minute and changes.minute < coalesce(running.end_minute, 1e12)
    where changes.minute is not null
    group by all
)

select
    encounter_id as hospitalization_id,
    utc(minute) as admin_dttm,
    coalesce(name, category) as med_name,
    category as med_category,
    category_group as med_group,
    'iv' as med_route_category,
    case when not is_on then 0 when rate_unit != 'flag' then rate end as med_dose,
    regexp_replace(nullif(rate_unit, 'flag'), '/h$', '/hr') as med_dose_unit,
    case
        when not is_on then 'stop'
        when lag(is_on) over in_time is not true then 'start'
        when rate is not distinct from lag(rate) over in_time then 'going'
        else 'dose_change'
    end as mar_action_category,
    if(is_on, 'administered', 'not_administered') as mar_action_group,
    utc(greatest(known_minute, stop_known_minute, minute)) as known_dttm,
    -- The source charted this rate at one moment, and did not say for how long it held.
    coalesce(is_moment, stop_known_minute is not null) as is_moment
from doses
left join (
    select encounter_id, category, start_minute as minute, min(known_minute) as stop_known_minute
    from drips
    where rate = 0 and is_moment
    group by all
) using (encounter_id, category, minute)
window in_time as (partition by encounter_id, category order by minute);

create temp view clif_medication_admin_intermittent as
select
    encounter_id as hospitalization_id,
    utc(start_minute) as admin_dttm,
    name as med_name,
    category as med_category,
    category_group as med_group,
    route as med_route_name,
    category_of('route', route) as med_route_category,
    amount::float as med_dose,
    amount_unit as med_dose_unit,
    'given' as mar_action_category,
    'administered' as mar_action_group,
    utc(known_minute) as known_dttm
from drugs
where clif_table = 'intermittent';

create temp view clif_medication_orders as
select
    encounter_id as hospitalization_id,
    number::varchar as med_order_id,
    utc(start_minute) as order_start_dttm,
    utc(end_minute) as order_end_dttm,
    name as med_name,
    category as med_category,
    category_group as med_group,
    route as med_route_name,
    amount as med_dose,
    amount_unit as med_dose_unit,
    false as prn,
    utc(known_minute) as known_dttm,
    precision_minutes
from drugs
where clif_table = 'orders';

-- A draw that only the bedside recorded has no specimen's name, and no result.
create temp table cultured as
with results as (
    select
        encounter_key, concept, event_minute, precision_minutes, specimen, organism, grew,
        min(known_minute) as known_minute,
        list({'antibiotic': antibiotic, 'interpretation': interpretation}) filter (antibiotic is not null) as tests
    from specimens
    group by all
),

draws as (
    select encounter_key, concept, event_minute, precision_minutes
    from charted
    where concept in ('culture', 'blood_culture', 'screen') and value > 0
    union
    select encounter_key, concept, start_minute, precision_minutes
    from given
    where concept in ('culture', 'blood_culture', 'screen')
)

select
    *,
    row_number() over (order by encounter_key, event_minute, concept, specimen, organism)::varchar as organism_id,
    case when grew then category_of('organism', organism) when not grew then 'no_growth' end
        as organism_category
from draws
full join results using (encounter_key, concept, event_minute, precision_minutes);

create temp view clif_microbiology_culture as
select
    patient_id,
    encounter_id as hospitalization_id,
    organism_id,
    utc(event_minute) as order_dttm,
    utc(event_minute) as collect_dttm,
    utc(case when known_minute is not null then greatest(known_minute, event_minute) end) as result_dttm,
    coalesce(specimen, replace(concept, '_', ' ')) as fluid_name,
    if(concept = 'blood_culture', 'blood_buffy', coalesce(category_of('fluid', specimen), 'other_unspecified'))
        as fluid_category,
    'culture' as method_category,
    organism as organism_name,
    organism_category,
    coalesce(
        (select min(category_group) from categories where field = 'organism' and category = organism_category),
        organism_category
    ) as organism_group,
    precision_minutes
from cultured
inner join admissions using (encounter_key);

create temp view clif_microbiology_susceptibility as
select
    organism_id,
    test.antibiotic as antimicrobial_name,
    (
        select min(category) from categories
        where field = 'intermittent' and regexp_full_match(test.antibiotic, pattern)
    ) as antimicrobial_category,
    test.interpretation as susceptibility_name,
    case test.interpretation when 'S' then 'susceptible' when 'I' then 'indeterminate' when 'R' then 'non_susceptible' else 'NA' end
        as susceptibility_category
from (select distinct organism_id, unnest(tests) as test from cultured);

create temp view clif_hospital_diagnosis as
select
    encounter_id as hospitalization_id,
    value_text as diagnosis_code,
    if(name = 'icd9', 'ICD9CM', 'ICD10CM') as diagnosis_code_format,
    (min(value) is not distinct from 1)::integer as diagnosis_primary,
    null::integer as poa_present,
    min(value) as diagnosis_rank
from noted
inner join admissions using (encounter_key)
where name in ('icd9', 'icd10') and known_minute is null and stay_id is null
group by encounter_id, name, value_text;

create temp view clif_patient_procedures as
select distinct
    encounter_id as hospitalization_id,
    utc(discharge_minute) as procedure_billed_dttm,
    value_text as procedure_code,
    'ICD10PCS' as procedure_code_format
from noted
inner join admissions using (encounter_key)
where name = 'icd10_procedure';

-- This table is of CLIF 3.0, but it is where CLIF's own SOFA-2 looks for urine in a 2.1 folder.
create temp view clif_output as
select
    encounter_id as hospitalization_id,
    utc(event_minute) as recorded_dttm,
    item as output_name,
    if(category = 'urine', 'urinary_other', 'other') as output_category,
    category as output_group,
    value as output_volume,
    utc(known_minute) as known_dttm
from coded
where clif_table = 'output';

-- What CLIF has no place for, in the shape of the input contract.
create temp view sepsismart_observations as
select
    encounter_id as hospitalization_id, utc(event_minute) as event_dttm, utc(known_minute) as known_dttm,
    concept as code, value, is_unverified, item, precision_minutes, null::varchar as rejection
from coded
where clif_table is null and concept not in ('culture', 'blood_culture', 'screen')

union all

select encounter_id, utc(event_minute), null, concept, null, false, null, precision_minutes, reason
from doubts
inner join admissions using (encounter_key);

create temp view sepsismart_intervals as
select
    encounter_id as hospitalization_id, utc(start_minute) as start_dttm, utc(end_minute) as end_dttm,
    utc(known_minute) as known_dttm, concept as code, name, rate, rate_unit, amount, amount_unit, route, is_order,
    is_total, precision_minutes
from drugs
where clif_table is null and concept not in ('ventilation', 'rrt', 'culture', 'blood_culture', 'screen');

create temp view sepsismart_attributes as
select encounter_id as hospitalization_id, stay_id, name, value, value_text, utc(known_minute) as known_dttm
from noted
inner join admissions using (encounter_key)
where
    name not in ('icd10_procedure', 'discharged_to')
    and (name, value_text) not in (('admission_urgency', 'elective'), ('admitted_from', 'emergency_room'))
    and (name not in ('icd9', 'icd10') or known_minute is not null or stay_id is not null);
