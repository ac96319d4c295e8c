{#
    dbt builds a table or a view under another name, renames it, and drops a backup. A relation that is new needs none of
    that, and it is a fifth of a small build's time. These two apply only where sepsismart is the root project.
#}
{% materialization table, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {{ return(sepsismart.create_new('table') if sepsismart.is_plain_and_new() else dbt.materialization_table_duckdb()) }}
{% endmaterialization %}

{% materialization view, adapter='duckdb' %}
    {{ return(sepsismart.create_new('view') if sepsismart.is_plain_and_new() else dbt.materialization_view_duckdb()) }}
{% endmaterialization %}


{% macro is_plain_and_new() %}
    {% set extras = ['pre-hook', 'post-hook', 'grants', 'persist_docs', 'indexes', 'sql_header'] %}
    {{ return(
        model.language == 'sql' and not model.contract.enforced and load_cached_relation(this) is none
        and not model.config.items() | selectattr(0, 'in', extras) | selectattr(1) | list
    ) }}
{% endmacro %}

{% macro create_new(kind) %}
    {% call statement('main', auto_begin=false) %}
        create {{ kind }} {{ this }} as ({{ sql }}
        )
    {% endcall %}
    {{ return({'relations': [this.incorporate(type=kind)]}) }}
{% endmacro %}
