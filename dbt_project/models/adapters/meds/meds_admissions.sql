{{ config(enabled=adapter_enabled('meds'), materialized='table') }}

with milestones as (
    select * from {{ ref('meds_events') }}
    where role in ('birth', 'death', 'sex', 'admission', 'discharge', 'icu_admission', 'icu_discharge')
),

patients as (
    select
        patient_id,
        min(case when role = 'birth' then event_minute end) as birth_minute,
        min(case when role = 'death' then event_minute end) as death_minute,
        min(case when role = 'sex' then regexp_extract(code, '([^/]*)$', 1) end) as sex,
        max(role = 'admission') as has_admissions
    from milestones
    group by patient_id
),

-- A data set of ICU stays alone has no other admissions.
starts as (
    select
        milestones.*,
        case when role = 'admission' then 'discharge' else 'icu_discharge' end as end_role,
        lead(event_minute) over in_time as next_minute,
        row_number() over in_time as number,
        row_number() over (
            partition by source, coalesce(encounter_id, concat(subject_id, ' ', event_minute))
            order by event_minute, row_id
        ) as copy_number
    from milestones
    inner join patients on milestones.patient_id = patients.patient_id
    where role = case when patients.has_admissions then 'admission' else 'icu_admission' end
    window in_time as (partition by milestones.patient_id order by event_minute, row_id)
),

-- A discharge names its admission, or else belongs to the last one before it.
ends as (
    select
        starts.source,
        starts.row_id,
        max(discharges.event_minute) as discharge_minute,
        max_by(discharges.destination, discharges.event_minute) as destination,
        max(discharges.followed_minute) as followed_minute
    from starts
    inner join milestones as discharges
        on starts.patient_id = discharges.patient_id and starts.end_role = discharges.role
    where
        coalesce(
            discharges.encounter_id = starts.encounter_id,
            discharges.event_minute > starts.event_minute
            and discharges.event_minute <= coalesce(starts.next_minute, discharges.event_minute)
        )
    group by starts.source, starts.row_id
),

{% set zone = "coalesce(sources.time_zone, 'UTC')" %}
admissions as (
    select
        starts.*,
        {{ local_time('starts.event_minute', zone) }} as admitted_at,
        {{ local_time('patients.birth_minute', zone) }} as born_at,
        coalesce(ends.discharge_minute, starts.end_minute) as discharge_minute,
        ends.destination as discharged_to,
        -- State records give MIMIC-IV's deaths for a year after a patient's last discharge.
        coalesce(ends.followed_minute, case when starts.is_mimic then ends.discharge_minute + 365 * 1440 end)
            as last_followed_minute,
        patients.sex,
        patients.death_minute,
        sources.time_zone,
        sources.records_deaths
    from starts
    inner join patients on starts.patient_id = patients.patient_id
    inner join {{ ref('meds_sources') }} as sources on starts.source = sources.source
    left join ends on starts.source = ends.source and starts.row_id = ends.row_id
)

select
    source,
    row_id,
    subject_id,
    patient_id,
    coalesce(encounter_id, concat(subject_id, '-', number)) as encounter_id,
    event_minute as admit_minute,
    discharge_minute,
    admitted_at,
    born_at,
    time_zone,
    coalesce(age_years, {{ whole_years('born_at', 'admitted_at') }}) as age_years,
    sex,
    site,
    period,
    second_part as admission_type,
    third_part as admission_location,
    is_mimic,
    discharged_to,
    case when discharged_to not in ('unknown', 'unsaid') then discharged_to = 'died' end as says_died,
    records_deaths and coalesce(discharged_to, '') != 'unknown' as is_silence_survival,
    death_minute,
    last_followed_minute as followed_minute,
    case when role = 'admission' then 1 else 2 end as part,
    case when subject_id is null then 'no id' when copy_number > 1 then 'repeats another row' end as rejection
from admissions
