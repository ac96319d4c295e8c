{# `marts`, not dbt's default `main_marts`: the schema names are public. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}
