{# `marts`, not dbt's default `main_marts`. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}

{# Any clock will do, if all rows of an encounter share it. Rounding up never makes a fact early. #}
{% macro to_minute(timestamp) -%}
    cast(ceil(epoch({{ timestamp }}) / 60) as integer)
{%- endmacro %}
