{# `marts`, not dbt's default `main_marts`. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}

{# dbt looks for these two only in the root project. `build --engine spark` needs them. #}
{% macro spark__load_csv_rows(model, agate_table) %}
    {{ return(sepsismart.spark__load_csv_rows(model, agate_table)) }}
{% endmacro %}

{% materialization table, adapter='spark', supported_languages=['sql', 'python'] %}
    {{ return(sepsismart.spark_table()) }}
{% endmaterialization %}
