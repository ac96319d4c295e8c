-- CLIF's tables of patients, admissions, locations and billing codes.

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
    case setting when 'step_down' then 'stepdown' when 'theatre' then 'procedural' else setting end
        as location_category,
    case when setting = 'icu' then coalesce(category_of('location_type', care_unit), 'general_icu') end
        as location_type,
    stay_id
from pieces
inner join admissions using (encounter_key);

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

create temp view sepsismart_attributes as
select encounter_id as hospitalization_id, stay_id, name, value, value_text, utc(known_minute) as known_dttm
from noted
inner join admissions using (encounter_key)
where
    name not in ('icd10_procedure', 'discharged_to')
    and (name, value_text) not in (('admission_urgency', 'elective'), ('admitted_from', 'emergency_room'))
    and (name not in ('icd9', 'icd10') or known_minute is not null or stay_id is not null);
