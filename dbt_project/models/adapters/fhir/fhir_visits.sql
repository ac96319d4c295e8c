{{ config(enabled=adapter_enabled('fhir'), materialized='table') }}

with encounters as (
    select * from {{ fhir_resources('Encounter') }} as resources where part = 1
),

given as (
    select
        encounters.source,
        encounters.id as visit_id,
        encounters.keys,
        parents.id as parent_id,
        coalesce(patients.id, encounters.patient) as patient_id,
        coalesce(patients.keys, encounters.patient) as patient_keys,
        patients.id is not null as has_patient,
        coalesce(encounters.setting, nullif({{ setting_named('encounters.value_text') }}, 'theatre'), encounters.kind)
            as kind,
        {{ fhir_minute('encounters', 'start') }} as start_minute,
        {{ fhir_end_minute('encounters') }} as end_minute,
        encounters.start_offset as utc_offset,
        encounters.time_zone,
        coalesce(organizations.name, encounters.name) as site,
        encounters.category = 'icu_stay' as is_icu_stay,
        encounters.admission_urgency,
        encounters.admitted_from,
        nullif(encounters.discharged_to, 'died') as discharged_to,
        encounters.discharged_to = 'died' as says_died,
        encounters.members as conditions,
        patients.value_text as sex,
        patients.start_minute as birth_minute,
        -- A date stays a midnight, by which the outcomes know it.
        patients.end_minute - coalesce(case when patients.end_precision_minutes = 1 then patients.end_offset end, 0)
            as death_minute,
        patients.course,
        encounters.row_id,
        coalesce({{ fhir_refusal('encounters') }}, case when encounters.patient is null then 'no id' end) as rejection
    from encounters
    {% for name, rows, key in [
        ('parents', 'encounters', 'parent'),
        ('patients', fhir_resources('Patient'), 'patient'),
        ('organizations', fhir_resources('Organization'), 'target'),
    ] %}
        left join {{ fhir_targets(rows) }} as {{ name }}
            on encounters.source = {{ name }}.source and encounters.{{ key }} = {{ name }}.target_key
    {% endfor %}
)

select * from ({{ visits_in_admissions('given', ref('fhir_places')) }}) as visits
