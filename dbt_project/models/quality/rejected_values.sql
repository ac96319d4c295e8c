{{ config(materialized='by_source') }}

-- Each value that was rejected or repaired, with the raw row that it came from.
{% for model in ['core_observations', 'core_intervals'] %}
    select source, origin, row_id, concept, code, status, reason, raw_value, raw_unit, encounter_key
    from {{ ref(model) }}
    where status != 'kept'
    {{ 'union all' if not loop.last }}
{% endfor %}
