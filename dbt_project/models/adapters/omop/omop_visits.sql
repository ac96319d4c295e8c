{{ config(enabled=adapter_enabled('omop'), materialized='table') }}

with timed as (
    select
        visits.*,
        {{ omop_minute('visit_start') }} as start_minute,
        {{ omop_minute('visit_end') }} as end_minute
    from {{ source('omop', 'visit_occurrence') }} as visits
),

compared as (
    select
        timed.*,
        row_number() over (partition by source, visit_occurrence_id order by row_id) > 1 as is_repeat,
        2 * count(case when {{ is_midnight('end_minute') }} then 1 end) over (partition by source, visit_concept_id)
        > count(end_minute) over (partition by source, visit_concept_id) as is_dated
    from timed
),

given as (
    select
        visits.source,
        visits.visit_occurrence_id as visit_id,
        cast(null as string) as parent_id,
        visits.person_id as patient_id,
        kinds.meaning as kind,
        visits.start_minute,
        -- For a patient who is still there, the CDM has the time of the extract as the end.
        case
            when open_visits.meaning is not null then null
            when (visits.is_dated or visits.visit_end_datetime is null) and {{ is_midnight('visits.end_minute') }}
                then visits.end_minute + 1440
            else visits.end_minute
        end as end_minute,
        0 as utc_offset,
        visits.time_zone,
        urgencies.meaning as admission_urgency,
        origins.meaning as admitted_from,
        nullif(destinations.meaning, 'died') as discharged_to,
        destinations.meaning = 'died' as says_died,
        visits.row_id,
        case
            when visits.visit_occurrence_id is null or visits.person_id is null then 'no id'
            when visits.is_repeat then 'repeats another row'
        end as rejection
    from compared as visits
    {{ join_omop_term('kinds', 'visit', 'visits.visit_concept_id') }}
    {{ join_omop_term('open_visits', 'visit_type', 'visits.visit_type_concept_id') }}
    {{ join_omop_term('urgencies', 'admission_urgency', 'visits.visit_concept_id') }}
    {{ join_omop_term('origins', 'admitted_from',
        'coalesce(visits.admitted_from_concept_id, visits.admitting_source_concept_id)') }}
    {{ join_omop_term('destinations', 'discharged_to',
        'coalesce(visits.discharged_to_concept_id, visits.discharge_to_concept_id)') }}
)

select * from ({{ visits_in_admissions('given', ref('omop_places')) }}) as visits
