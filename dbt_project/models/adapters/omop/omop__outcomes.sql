{{ config(enabled=adapter_enabled('omop')) }}

{% set admissions %}
    select
        visits.source,
        visits.encounter_id,
        visits.discharge_minute,
        deaths.death_minute,
        visits.time_zone,
        visits.says_died,
        -- A source that shows no death at all may leave deaths out.
        recording.source is not null or visits.last_seen_minute > visits.discharge_minute + 1440 as is_silence_survival,
        greatest(visits.last_seen_minute, case when recording.source is not null then periods.end_minute end)
            as followed_minute,
        visits.row_id
    from (
        select visits.*, max(coalesce(end_minute, start_minute)) over (partition by source, patient_id)
            as last_seen_minute
        from {{ ref('omop_visits') }} as visits
        where rejection is null
    ) as visits
    left join (
        select source, person_id, min({{ omop_minute('death') }}) as death_minute
        from {{ source('omop', 'death') }}
        group by source, person_id
    ) as deaths on visits.source = deaths.source and visits.patient_id = deaths.person_id
    left join (
        select source, person_id, max({{ minutes('observation_period_end_date') }}) as end_minute
        from {{ source('omop', 'observation_period') }}
        group by source, person_id
    ) as periods on visits.source = periods.source and visits.patient_id = periods.person_id
    left join (select distinct source from {{ source('omop', 'death') }}) as recording
        on visits.source = recording.source
    where visits.role = 'admission'
{% endset %}

{{ outcomes_of_admissions(admissions, 'visit_occurrence') }}
