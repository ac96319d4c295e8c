{{ config(enabled=adapter_enabled('fhir')) }}

{% set conditions %}
    (
        select
            {%- for column in [
                'source', 'resource_type', 'row_id', 'patient', 'codes', 'start_minute', 'start_offset', 'end_minute',
                'end_offset', 'known_minute', 'known_offset', 'refusal',
            ] %}
                conditions.{{ column }},
            {%- endfor %}
            false as has_unreadable_time,
            coalesce(conditions.encounter, by_id.visit_id, by_urn.visit_id) as encounter
        from {{ fhir_resources('Condition') }} as conditions
        left join diagnoses as by_id on conditions.source = by_id.source and conditions.id = by_id.condition_key
        left join diagnoses as by_urn on conditions.source = by_urn.source and conditions.aliases = by_urn.condition_key
    )
{% endset %}

-- A Condition names its Encounter, or an Encounter its diagnoses. Codes are given at discharge, so none is a feature.
with diagnoses as (
    select * from {{ fhir_targets(ref('fhir_visits'), 'condition_key', 'conditions') }} as listed
)

{% for rows, ending in [(conditions, ''), (fhir_resources('Procedure'), '_procedure')] %}
    select
        coded.source,
        coded.encounter_id,
        concat(codes.vocabulary, '{{ ending }}') as name,
        codes.bare_code as value_text,
        cast(null as bigint) as known_minute,
        coded.resource_type as origin,
        coded.row_id,
        1 as part,
        coded.rejection
    from {{ fhir_facts(rows) }} as coded
    inner join {{ ref('fhir_codes') }} as codes on coded.source = codes.source and coded.codes = codes.codes
    where codes.vocabulary like 'icd%'
    {{ 'union all' if not loop.last }}
{% endfor %}

{{ attributes_of_visits(ref('fhir_visits'), 'Encounter') }}
