{# `marts`, not dbt's default `main_marts`. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}

{# Any clock will do, if all rows of an encounter share it. Rounding up never makes a fact early. #}
{% macro to_minute(timestamp) -%}
    cast(ceil(epoch({{ timestamp }}) / 60) as integer)
{%- endmacro %}

{# dbt looks for this macro only in the root project. `build --engine spark` needs it. #}
{% macro spark__load_csv_rows(model, agate_table) %}
    {{ return(sepsismart.spark__load_csv_rows(model, agate_table)) }}
{% endmacro %}
