{# These two stand in for dbt's own, in this package's models and tests alone. #}

{#
    dbt looks for a name in the user's project first, so a model of theirs called `stays` would take the place of ours.
    Only the adapters and seeds that their vars name are looked for there.
#}
{% macro ref() %}
    {% set name = varargs[0] %}
    {% set their_seeds = var('code_seeds', []) + var('own_seeds', {}).values() | list %}
    {% set is_theirs = name in their_seeds or ('__' in name and name.rsplit('__', 1)[0] in var('adapters', [])) %}
    {{ return(builtins.ref(*varargs) if is_theirs or varargs[1:] else builtins.ref('sepsismart', name)) }}
{% endmacro %}

{# A source's folder is found at run time, and each engine has its own way to read it. #}
{% macro source(source_name, table_name) -%}
    {%- do builtins.source(source_name, table_name) -%}
    {{ sepsismart.extract(source_name, table_name) }}
{%- endmacro %}
