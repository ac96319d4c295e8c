{# The rows of a query as dicts, to loop over. Empty while dbt only parses. #}
{% macro rows_of(query) %}
    {% set rows = [] %}
    {% for row in (run_query(query) if execute else []) %}
        {% do rows.append(row.dict()) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}

{# The concepts that meet a condition, as a list of literals: an engine can skip data by those. #}
{% macro concepts_where(condition) -%}
    (''
    {%- for row in sepsismart.rows_of('select concept from ' ~ ref('all_concepts') ~ ' where ' ~ condition) -%}
        , '{{ escape_single_quotes(row.concept) }}'
    {%- endfor %})
{%- endmacro %}

{# The features of one mart that are a statistic of a concept. #}
{% macro concept_features(mart) %}
    {{ return(sepsismart.rows_of(
        'select * from ' ~ ref('concept_features') ~ " where mart = '" ~ mart ~ "' order by family, feature"
    )) }}
{% endmacro %}

{% macro feature_names(mart) %}
    {{ return(sepsismart.rows_of(
        'select distinct feature from ' ~ ref('feature_catalog') ~ " where mart = '" ~ mart ~ "' order by feature"
    ) | map(attribute='feature') | list) }}
{% endmacro %}

{# The concepts for which silence can mean zero. #}
{% macro concepts_with_a_feed() %}
    {{ return(sepsismart.rows_of(
        'select concept from ' ~ ref('all_concepts') ~ ' where feed is not null order by concept'
    ) | map(attribute='concept') | list) }}
{% endmacro %}

{# No fact means zero only once the feed is known to be recorded, and nothing casts doubt. An unknown dose is no number. #}
{% macro finished_feature(value, feature, hour, type) -%}
    {% set is_dose = feature.kind == 'state' and feature.unit not in ('flag', 'level') -%}
    {{ 'nullif(' if is_dose }}
    {%- if feature.feed -%}
        coalesce({{ value }}, case
            when feeds.{{ feature.feed }} <= {{ hour }} and doubts.{{ feature.concept }} is null then cast(0 as {{ type }})
        end)
    {%- else -%}
        {{ value }}
    {%- endif %}
    {%- if is_dose %}, cast({{ sepsismart.unknown_dose() }} as {{ type }})){% endif %}
{%- endmacro %}

{# Five folds by a hash of the patient, so that no build or new source moves anyone. #}
{% macro patient_fold(source, patient_id) -%}
    cast({{ sepsismart.hex_to_integer(
        'substr(md5(concat(' ~ source ~ ", ':', " ~ patient_id ~ ')), 1, 8)'
    ) }} % 5 as integer)
{%- endmacro %}
