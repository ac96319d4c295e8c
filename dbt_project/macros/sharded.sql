{#
    A table built a range of stays at a time, so that memory is bounded whatever the size of the source.
    The model filters each input with in_shard(); stay_spans assigns the shards.
#}
{% macro in_shard(stay_key='stay_key') -%}
    {% do ref('stay_spans') -%}
    {{ stay_key }} between {{ sepsismart.every_shard() }}
{%- endmacro %}

{% macro every_shard() -%}
    0 and 2147483647
{%- endmacro %}

{% materialization sharded, default %}
    {% set relation = this.incorporate(type='table') %}
    {% set spans = graph.nodes['model.sepsismart.stay_spans'].relation_name %}
    {% set shards = run_query(
        'select min(stay_key), max(stay_key) from ' ~ spans ~ ' group by shard order by shard'
    ).rows or [(0, 0)] %}

    {{ run_hooks(pre_hooks) }}
    {% do drop_relation_if_exists(load_cached_relation(this)) %}
    {% for shard in shards %}
        {% set query = sql | replace(sepsismart.every_shard(), shard[0] ~ ' and ' ~ shard[1]) %}
        {% call statement('main') %}
            {% if loop.first %}
                {{ get_create_table_as_sql(false, relation, query) }}
            {% else %}
                insert into {{ relation }} {{ query }}
            {% endif %}
        {% endcall %}
        {% do adapter.commit() %}
    {% endfor %}
    {{ run_hooks(post_hooks) }}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
