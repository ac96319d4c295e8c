{{ config(enabled=adapter_enabled('fhir')) }}

{% set admissions %}
    select
        source,
        encounter_id,
        discharge_minute,
        death_minute,
        time_zone,
        says_died,
        -- An export that shows no death at all may leave deaths out. A death with no date may lie in any admission.
        last_seen_minute > discharge_minute + 1440
        or (has_patient and records_deaths and course is distinct from 'dead') as is_silence_survival,
        case when last_seen_minute > discharge_minute then last_seen_minute end as followed_minute,
        row_id
    from (
        select
            visits.*,
            max(coalesce(end_minute, start_minute)) over (partition by source, patient_id) as last_seen_minute,
            max(death_minute is not null or course is not null or says_died is true) over (partition by source)
                as records_deaths
        from {{ ref('fhir_visits') }} as visits
        where rejection is null
    ) as visits
    where role = 'admission'
{% endset %}

{{ outcomes_of_admissions(admissions, 'Encounter') }}
