{# Steps that the models of the `omop` adapter share. #}

{# Each table of facts, with the start of its columns' names and of its times' names. #}
{% macro omop_fact_tables() %}
    {{ return({
        'measurement': ('measurement', 'measurement'),
        'observation': ('observation', 'observation'),
        'drug_exposure': ('drug', 'drug_exposure_start'),
        'procedure_occurrence': ('procedure', 'procedure'),
        'device_exposure': ('device', 'device_exposure_start'),
        'condition_occurrence': ('condition', 'condition_start'),
    }) }}
{% endmacro %}

{# The CDM requires a date, and writes midnight beside it where the source has no time of day. #}
{% macro omop_minute(time) -%}
    {{ sepsismart.minutes('coalesce(' ~ time ~ '_datetime, ' ~ time ~ '_date)') }}
{%- endmacro %}

{% macro is_midnight(minute, zone='time_zone') -%}
    case
        when {{ zone }} is null then {{ minute }}
        else {{ sepsismart.minutes(sepsismart.local_time(minute, zone)) }}
    end % 1440 = 0
{%- endmacro %}

{# A table of facts, with the names that all of them share. #}
{% macro omop_rows(table) -%}
    {%- set name, time = sepsismart.omop_fact_tables()[table] -%}
    {%- set clock = "regexp_extract(measurement_time, '^([0-9]{1,2}:[0-5][0-9])', 1)" -%}
    (
        select
            given.*,
            coalesce({{ name }}_concept_id, 0) as concept_id,
            coalesce({{ name }}_source_concept_id, 0) as source_concept_id,
            coalesce({{ name }}_source_value, '') as source_value,
            {{ time }}_datetime is null as has_only_date,
            {{ sepsismart.omop_minute(time) }}
            {%- if table == 'measurement' %} + case
                when measurement_datetime is null and {{ clock }} != ''
                    then 60 * cast(split_part({{ clock }}, ':', 1) as integer)
                        + cast(split_part({{ clock }}, ':', 2) as integer)
                else 0
            end{% endif %} as minute
        from {{ source('omop', table) }} as given
    )
{%- endmacro %}

{# The same, with what its codes mean, its admission, and any `rejection`. #}
{% macro omop_facts(table, hours_before=0, condition='true') -%}
    {%- set visits = '(select visits.*, visit_id as visit_key, patient_id as patient_key from ' ~ ref('omop_visits')
        ~ " as visits where rejection is distinct from 'repeats another row')" -%}
    (
        select
            facts.*,
            codes.code,
            codes.concept,
            codes.name,
            codes.test,
            codes.icd,
            codes.is_infusion,
            case
                when codes.is_dated or facts.has_only_date
                    then case when {{ sepsismart.is_midnight('facts.minute', 'facts.time_zone') }} then 1440 else 1 end
                else 1
            end as precision_minutes,
            coalesce(named.encounter_id, windows.encounter_id) as encounter_id,
            {{ sepsismart.unplaced_reason("nullif(facts.visit_occurrence_id, '0')", 'facts.minute', 'a visit') }}
                as rejection
        from {{ sepsismart.omop_rows(table) }} as facts
        inner join {{ ref('omop_codes') }} as codes
            on
                codes.origin = '{{ table }}'
                and facts.source = codes.source
                and facts.concept_id = codes.concept_id
                and facts.source_concept_id = codes.source_concept_id
                and facts.source_value = codes.source_value
        {{ sepsismart.join_admissions(
            visits, visits, "nullif(facts.visit_occurrence_id, '0')", 'facts.person_id', 'facts.minute', hours_before
        ) }}
        where {{ condition }}
    )
{%- endmacro %}

{# Joins the meaning of a concept id under a field of `omop_terms`. #}
{% macro join_omop_term(alias, field, concept_id) -%}
    left join {{ ref('omop_terms') }} as {{ alias }}
        on {{ alias }}.field = '{{ field }}' and {{ concept_id }} = {{ alias }}.concept_id
{%- endmacro %}

{# Joins a concept's row of the vocabulary, where the source has one. #}
{% macro join_omop_concept(alias, row, column) -%}
    left join {{ ref('omop_concepts') }} as {{ alias }}
        on {{ row }}.source = {{ alias }}.source and {{ row }}.{{ column }} = {{ alias }}.concept_id
{%- endmacro %}

{# A source's value is a name only if it has a word, and is otherwise a code. #}
{% macro if_words(text) -%}
    case when regexp_extract({{ text }}, '([A-Za-z]{2})', 1) != '' then {{ text }} end
{%- endmacro %}
