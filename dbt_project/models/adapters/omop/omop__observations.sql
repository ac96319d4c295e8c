{{ config(enabled=adapter_enabled('omop')) }}

{% for table in ['measurement', 'observation'] %}
    select
        results.source,
        results.encounter_id,
        results.code,
        results.minute as event_minute,
        results.precision_minutes,
        results.value_as_number as value,
        -- MIMIC and others keep a word such as "No Response-ETT" beside its number, and the word tells more.
        coalesce({{ 'results.value_as_string, ' if table == 'observation' }}results.value_source_value, answers.name)
            as value_text,
        coalesce(
            units.meaning,
            other_units.code,
            results.unit_source_value,
            'OMOP/' || cast(nullif(results.unit_concept_id, 0) as string)
        ) as unit,
        case when results.concept like '%output' then results.source_value end as item,
        '{{ table }}' as origin,
        results.row_id,
        results.rejection
    from {{ omop_facts(table, 24) }} as results
    {{ join_omop_term('units', 'unit', 'results.unit_concept_id') }}
    {{ join_omop_concept('other_units', 'results', 'unit_concept_id') }}
    {{ join_omop_concept('answers', 'results', 'value_as_concept_id') }}
    where not exists (
        select 1 from {{ ref('omop__microbiology') }} as cultures
        where cultures.origin = '{{ table }}' and cultures.source = results.source and cultures.row_id = results.row_id
    )
    {{ 'union all' if not loop.last }}
{% endfor %}
