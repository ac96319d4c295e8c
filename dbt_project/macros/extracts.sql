{# A table of the extract root, as something to select from. A user's adapter calls it; ours call source(). #}
{% macro extract(adapter_name, table) -%}
    {{ sepsismart.parquet_folder(sepsismart.extract_root() ~ '/' ~ adapter_name ~ '/' ~ table) }}
{%- endmacro %}

{# Decided at run time, so that a plain `dbt build` follows `sepsismart extract` with no flags. #}
{% macro extract_root() %}
    {% if var('extracts', none) %}
        {{ return(var('extracts')) }}
    {% elif execute and sepsismart.has_parquet('warehouse.extracts/current/meta/sources') %}
        {{ return('warehouse.extracts/current') }}
    {% endif %}
    {{ return('extracts/demo') }}
{% endmacro %}

{% macro enabled_adapters() %}
    {{ return(var('adapters', [
        'mimic3',
        'registry',
        'mimic4',
        'eicu',
        'challenge2019',
        'fhir',
        'omop',
        'events',
        'meds',
        'clif',
    ])) }}
{% endmacro %}

{# For each adapter model's config(): a package's project file cannot read its user's vars. #}
{% macro adapter_enabled(name) %}
    {{ return(name in sepsismart.enabled_adapters()) }}
{% endmacro %}

{# `code_seeds` adds a user's own seeds to these. #}
{% macro code_seeds() %}
    {{ return([
        'codes_mimic',
        'codes_mimic4',
        'codes_eicu',
    ] + var('code_seeds', [])) }}
{% endmacro %}
