{{ config(enabled=adapter_enabled('omop')) }}

-- The definitions are written in ICD, which the CDM keeps as the source's value. Codes are given at discharge.
{% for table, ending in [('condition_occurrence', ''), ('procedure_occurrence', '_procedure')] %}
    select
        source,
        encounter_id,
        concat(icd, '{{ ending }}') as name,
        source_value as value_text,
        cast(null as bigint) as known_minute,
        '{{ table }}' as origin,
        row_id,
        1 as part,
        rejection
    from {{ omop_facts(table, 0, 'codes.icd is not null') }} as coded
    {{ 'union all' if not loop.last }}
{% endfor %}

{{ attributes_of_visits(ref('omop_visits'), 'visit_occurrence') }}
