{#
    A table built a range of stays at a time, so that memory is bounded whatever the size of the source.
    The model filters each input with in_shard(); stay_spans, which must be among its ancestors, assigns the shards.

    A model that reads rows in no order would scan all of them for every shard. It sets `most_passes`,
    takes several shards at once and sorts them, and the models after it can skip to their own shard.
#}
{% materialization sharded, adapter='duckdb' %}
    {% set shards = sepsismart.rows_of(
        'select min(stay_key) as first_key from ' ~ graph.nodes['model.sepsismart.stay_spans'].relation_name
        ~ ' where ' ~ sepsismart.is_new_source() ~ ' group by shard order by shard'
    ) | map(attribute='first_key') | list %}
    {# Stays without hours have keys too, so the ranges leave no gaps. #}
    {% set lowest = sepsismart.rows_of(
        'select coalesce(min(stay_key), 2147483647) as first_key from '
        ~ graph.nodes['model.sepsismart.core_stays'].relation_name ~ ' where ' ~ sepsismart.is_new_source()
    )[0].first_key %}
    {% set at_once = (shards | length / config.meta_get('most_passes', 1000000)) | round(0, 'ceil') | int or 1 %}
    {% set starts = [lowest] + shards[at_once::at_once] %}

    {% set queries = [] %}
    {% for first in starts %}
        {% set last = 2147483647 if loop.last else loop.nextitem - 1 %}
        {% set query = sql | replace(sepsismart.every_shard(), first ~ ' and ' ~ last) %}
        {% do queries.append(query if at_once == 1 else 'select * from (' ~ query ~ '\n) order by stay_key') %}
    {% endfor %}
    {{ return(sepsismart.fill_table(queries)) }}
{% endmaterialization %}


{# A table to which a build that only adds sources appends their rows. #}
{% materialization by_source, adapter='duckdb' %}
    {{ return(sepsismart.fill_table(['select * from (' ~ sql ~ '\n) where ' ~ sepsismart.is_new_source()])) }}
{% endmaterialization %}


{% macro fill_table(queries) %}
    {% set relation = this.incorporate(type='table') %}
    {% set is_kept = var('kept_sources', []) | length > 0 %}
    {{ run_hooks(pre_hooks) }}
    {% if not is_kept %}
        {% do drop_relation_if_exists(load_cached_relation(this)) %}
    {% endif %}
    {% for query in queries %}
        {% call statement('main') %}
            {% if loop.first and not is_kept %}
                {{ get_create_table_as_sql(false, relation, query) }}
            {% else %}
                insert into {{ relation }} {{ query }}
            {% endif %}
        {% endcall %}
        {% if loop.last %}
            {{ run_hooks(post_hooks) }}
        {% endif %}
        {% do adapter.commit() %}
    {% endfor %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}
