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

{% macro feed_names() %}
    {{ return(sepsismart.rows_of(
        'select distinct feed from ' ~ ref('sepsismart', 'all_concepts') ~ ' where feed is not null order by feed'
    ) | map(attribute='feed') | list) }}
{% endmacro %}

{#
    A model, as a published view must name it to work under any file name and any alias. No database can be called
    `main`, and a name in the view's own schema needs no schema.
#}
{% macro stored(model) -%}
    {%- set relation = ref('sepsismart', model) -%}
    {%- if target.type != 'duckdb' or relation is string or relation.is_cte or relation.database != this.database -%}
        {{ relation }}
    {%- else -%}
        {{ relation.include(database=false, schema=relation.schema != this.schema or config.get('materialized') != 'view') }}
    {%- endif -%}
{%- endmacro %}

{% macro marts_to_store() %}
    {{ return([var('materialize')] if var('materialize', []) is string else var('materialize', [])) }}
{% endmacro %}

{# A wide mart is a view, unless the var `materialize` names it. #}
{% macro view_unless_asked(otherwise='sharded') %}
    {% set asked = sepsismart.marts_to_store() %}
    {% set wide = [
        'features_hourly', 'features_window', 'train_onset', 'train_later_sepsis', 'train_mortality_28d',
        'train_mortality_30d', 'train_mortality_hospital', 'train_mortality_coded_hospital', 'train_mortality_coded_icu',
    ] %}
    {% for name in asked if name not in wide %}
        {% do exceptions.raise_compiler_error('Cannot materialize ' ~ name ~ '. The wide marts are ' ~ wide | join(', ')) %}
    {% endfor %}
    {{ return(otherwise if model.name in asked else sepsismart.long_view(otherwise)) }}
{% endmacro %}

{# Spark's own catalog cannot hold the text of a view of features, so under plain dbt it is a table there. #}
{% macro long_view(otherwise='table') %}
    {{ return(otherwise if target.type == 'spark' and not var('views_in_duckdb', false) else 'view') }}
{% endmacro %}

{# Five folds by a hash of the patient, so that no build or new source moves anyone. #}
{% macro patient_fold(source, patient_id) -%}
    cast({{ sepsismart.hex_to_integer(
        'substr(md5(concat(' ~ source ~ ", ':', " ~ patient_id ~ ')), 1, 8)'
    ) }} % 5 as integer)
{%- endmacro %}
