{{ config(materialized='by_source') }}

-- Each value that was rejected or repaired, with the raw row that it came from.
{% for model in ['core_observations', 'core_intervals'] %}
    select source, origin, row_id, concept, code, status, reason, raw_value, raw_unit, encounter_key
    from {{ ref(model) }}
    where status != 'kept'
    {{ 'union all' if not loop.last }}
{% endfor %}

{% for concept, fault, value in [('age_years', 'age_fault', 'stays.given_age'), ('sex', 'sex_fault', 'null')] %}
    union all

    select
        stays.source,
        stays.origin,
        stays.row_id,
        '{{ concept }}',
        '{{ concept }}',
        'rejected',
        stays.{{ fault }},
        {{ value }},
        null,
        encounters.encounter_key
    from {{ ref('stay_demographics') }} as stays
    inner join {{ ref('core_encounters') }} as encounters
        on stays.source = encounters.source and stays.encounter_id = encounters.encounter_id
    where stays.{{ fault }} is not null
{% endfor %}
