{# `marts`, not dbt's default `main_marts`: the schema names are public. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ var('sepsismart_schema_prefix', '') ~ custom_schema_name if custom_schema_name else target.schema }}
{%- endmacro %}
