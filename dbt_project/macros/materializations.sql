{#
    A table built a range of encounters at a time, so that memory is bounded whatever the size of the source. The model
    filters each input with in_shard() or in_shard_of_encounters(), and has stay_spans among its ancestors.
    With `sort_by`, rows are stored in that order, so that a reader can skip to its own.
#}
{% materialization sharded, adapter='duckdb' %}
    {% set end = {'stay': 2147483648, 'encounter': 2147483648} %}
    {% set queries = [] %}
    {% for first in sepsismart.rows_of(sepsismart.first_keys_of_shards(end.stay)) or [end] %}
        {% set next = loop.nextitem if not loop.last else end %}
        {% do queries.append(
            sql | replace(sepsismart.every_shard(), first.stay ~ ' and ' ~ (next.stay - 1))
            | replace(sepsismart.every_encounter(), first.encounter ~ ' and ' ~ (next.encounter - 1))
        ) %}
    {% endfor %}
    {{ return(sepsismart.fill_table(queries)) }}
{% endmaterialization %}


{#
    The first encounter and stay of each shard. One has at most `shard_hours` ICU hours and 60 times as many
    observations, since a ward has no ICU hours and a monitor fills an hour densely. An encounter counts by the larger.
    A wide mart's hundreds of columns cannot all spill, so its shards have a sixth of the hours.
#}
{% macro first_keys_of_shards(past_every_key) %}
    {% set tables = {} %}
    {% for name in ['core_encounters', 'core_stays', 'record_ends', 'stay_spans'] %}
        {% do tables.update({name: graph.nodes['model.sepsismart.' ~ name].relation_name}) %}
    {% endfor %}
    {% set hour = 360 if model.name in sepsismart.marts_to_store() else 60 %}
    with sizes as (
        select encounter_key, max(size) as size
        from (
            select encounter_key, source, observations as size from {{ tables.record_ends }}
            union all
            select encounter_key, source, {{ hour }} * sum(last_hour) from {{ tables.stay_spans }} group by all
        )
        where {{ sepsismart.is_new_source() }}
        group by encounter_key
    ),

    firsts (encounter) as (
        select min(encounter_key) from {{ tables.core_encounters }} where {{ sepsismart.is_new_source() }}
        union
        select encounter_key from sizes
        qualify sum(size) over (order by encounter_key) % {{ 60 * var('shard_hours', 240000) | int }} < size
    )
    select
        encounter,
        coalesce(
            (select min(stay_key) from {{ tables.core_stays }} where encounter_key >= encounter), {{ past_every_key }}
        ) as stay
    from firsts
    where encounter is not null
    order by encounter
{% endmacro %}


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
    {% set sort_by = config.meta_get('sort_by') %}
    {% set few_values, scratch = config.meta_get('few_values'), make_intermediate_relation(relation) %}
    {% set parts = sepsismart.sorted_on_disk(queries[0], scratch, sort_by, few_values) if few_values else queries %}
    {% for query in parts %}
        {% set rows = 'select * from (' ~ query ~ '\n) order by ' ~ sepsismart.stored_order()
            if sort_by and not few_values else query %}
        {% call statement('main') %}
            {% if loop.first and not is_kept %}
                {{ get_create_table_as_sql(false, relation, rows) }}
            {% else %}
                insert into {{ relation }} {{ rows }}
            {% endif %}
        {% endcall %}
        {% if loop.last %}
            {% do run_query('drop table ' ~ scratch) if few_values %}
            {{ run_hooks(post_hooks) }}
        {% endif %}
        {% do adapter.commit() %}
    {% endfor %}
    {# Later tables can take the room of a large scratch table only after a checkpoint, and DuckDB's own may come late. #}
    {% if few_values and parts | length > 1 %}
        {% do run_query('force checkpoint ' ~ adapter.quote(relation.database)) %}
    {% endif %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}


{# With `by_concept`, a block of 512 keys is sorted by concept first, so that a reader of either can skip the rest. #}
{% macro stored_order() %}
    {% set key = config.meta_get('sort_by') %}
    {{ return(key ~ ' // 512, concept, ' ~ key if config.meta_get('by_concept') else key) }}
{% endmacro %}


{#
    Stores rows in `scratch`, and returns the queries that give them in order, each for a range of the integer `key`.
    DuckDB runs out of memory if it sorts a large union at once: it no longer spills after one branch has ended.
    Each range reads the scratch table again, so there are at most 16. As enums, the columns of `few_values` spill a
    third as much.
#}
{% macro sorted_on_disk(unsorted, scratch, key, few_values) %}
    {% call statement('unsorted') %}
        create table {{ scratch }} as {{ unsorted }}
        {% for column in few_values %};
            create or replace temp type {{ column }}_values as enum (
                select distinct {{ column }} from {{ scratch }} where {{ column }} is not null
            )
        {%- endfor %}
    {% endcall %}
    {% set size = sepsismart.rows_of(
        'select count(*) as total, min(' ~ key ~ ') as low, max(' ~ key ~ ') as high from ' ~ scratch
    )[0] %}
    {# A row's sort takes some 100 bytes, and an hour of a shard 12 kB. #}
    {% set count = [size.total // (20 * var('shard_hours', 240000) | int) + 1, 16] | min | int if size.low is not none else 1 %}
    {% set queries = [] %}
    {% for number in range(count) %}
        {% set query %}
            select * replace ({% for column in few_values %}cast({{ column }} as varchar) as {{ column }}, {% endfor %})
            from (
                select * replace ({% for column in few_values %}cast({{ column }} as {{ column }}_values) as {{ column }}, {% endfor %})
                from {{ scratch }}
                {% if count > 1 %}
                    {% set width = (size.high - size.low) // count + 1 %}
                    where
                        {{ key }} between {{ size.low + number * width }} and {{ size.low + (number + 1) * width - 1 }}
                        {{ 'or ' ~ key ~ ' is null' if loop.last }}
                {% endif %}
                order by {{ sepsismart.stored_order() }}
            )
        {% endset %}
        {% do queries.append(query) %}
    {% endfor %}
    {{ return(queries) }}
{% endmacro %}


{#
    For a large model that one query reads twice. DuckDB would hold all the rows of an ephemeral one, and spill them,
    where it computes only what each reader needs of a view. Spark computes either twice.
#}
{% macro read_anew() %}
    {{ return('view' if target.type == 'duckdb' else 'ephemeral') }}
{% endmacro %}
