{{ config(enabled=adapter_enabled('clif'), materialized='ephemeral') }}

with patients as (
    select
        source,
        patient_id,
        min(nullif(lower(sex_category), 'unknown')) as sex,
        min(birth_date) as birth_date,
        min({{ minutes('death_dttm') }}) as death_minute
    from {{ source('clif', 'patient') }}
    group by source, patient_id
),

-- An admission that moves between a system's hospitals counts under the first.
sites as (
    select source, hospitalization_id, min_by(hospital_id, in_dttm) as site
    from {{ source('clif', 'adt') }}
    where hospital_id is not null
    group by source, hospitalization_id
)

select
    admissions.source,
    admissions.row_id,
    admissions.hospitalization_id as encounter_id,
    admissions.patient_id,
    sites.site,
    {{ minutes('admissions.admission_dttm') }} as admit_minute,
    {{ minutes('admissions.discharge_dttm') }} as discharge_minute,
    {{ minutes('admissions.followed_dttm') }} as followed_minute,
    {{ local_time(minutes('admissions.admission_dttm'), "coalesce(zones.time_zone, 'UTC')") }} as admitted_at,
    zones.time_zone,
    admissions.period,
    admissions.age_at_admission,
    patients.birth_date,
    patients.sex,
    patients.death_minute,
    lower(admissions.admission_type_category) as admission_type,
    lower(admissions.discharge_category) as discharge_category,
    case
        when lower(admissions.discharge_category) not in ('missing', 'still admitted')
            then lower(admissions.discharge_category) = 'expired'
    end as says_died,
    false as is_silence_survival,
    case
        when row_number() over (
            partition by admissions.source, admissions.hospitalization_id order by admissions.row_id
        ) > 1 and admissions.hospitalization_id is not null then 'repeats another row'
    end as rejection,
    patients.patient_id is not null as has_patient
from {{ source('clif', 'hospitalization') }} as admissions
inner join {{ source('meta', 'sources') }} as zones on admissions.source = zones.source
left join patients on admissions.source = patients.source and admissions.patient_id = patients.patient_id
left join sites on admissions.source = sites.source and admissions.hospitalization_id = sites.hospitalization_id
