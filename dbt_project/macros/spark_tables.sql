{# How Spark builds a table. It spreads one over its executors itself, so it needs no shards. #}

{% materialization sharded, adapter='spark' %}
    {{ return(sepsismart.spark_table()) }}
{% endmaterialization %}

{% materialization by_source, adapter='spark' %}
    {{ return(sepsismart.spark_table()) }}
{% endmaterialization %}

{% materialization table, adapter='spark', supported_languages=['sql', 'python'] %}
    {{ return(sepsismart.spark_table()) }}
{% endmaterialization %}


{% macro spark_table() %}
    {% if model.package_name != 'sepsismart' %}
        {{ return(dbt.materialization_table_spark()) }}
    {% endif %}
    {% set relation, steps = this.incorporate(type='table'), [] %}
    {{ run_hooks(pre_hooks) }}
    {% set query = sepsismart.with_steps_stored(sql, steps) %}
    {% do drop_relation_if_exists(load_cached_relation(this)) %}
    {% call statement('main') %}
        {{ create_table_as(false, relation, sepsismart.sorted_for_readers(query)) }}
    {% endcall %}
    {% for step in steps %}
        {% do run_query('drop table ' ~ step) %}
    {% endfor %}
    {{ run_hooks(post_hooks) }}
    {{ return({'relations': [relation]}) }}
{% endmacro %}


{# In a sorted table, Parquet's statistics lead a reader to one stay's rows. #}
{% macro sorted_for_readers(query) %}
    {% set order = config.meta_get('sort_by') %}
    {% if not order and config.get('schema') in ('main', 'marts') %}
        {% set columns = get_columns_in_query(query) %}
        {% for keys in [['source', 'stay_id', 'hour'], ['encounter_key'], ['source', 'stay_id'], ['source', 'encounter_id']]
            if not keys | reject('in', columns) | list %}
            {{ return('select * from (' ~ query ~ '\n) order by ' ~ keys | join(', ')) }}
        {% endfor %}
    {% endif %}
    {{ return('select * from (' ~ query ~ '\n) order by ' ~ order if order else query) }}
{% endmacro %}


{#
    Spark copies a step of a `with` clause into each place that reads it, so a plan grows as a power of the steps' depth.
    This stores each costly step that is read twice, as DuckDB does by itself, and adds its table to `stored`.
#}
{% macro with_steps_stored(sql, stored) %}
    {% set re, least_cost = modules.re, 8 %}
    {% set text = namespace(sql=re.sub("(?s)('(?:\\\\.|[^'\\\\])*')|--[^\\n]*|/\\*.*?\\*/", '\\1 ', sql)) %}
    {% set steps = sepsismart.steps_in(text.sql) %}
    {% for step in steps %}
        {% set body = text.sql[step.start:step.end] %}
        {% set visible = steps[:loop.index0] | selectattr('end', '<', step.start) | selectattr('scope.end', '>', step.start) | list %}
        {% set costs = {} %}
        {% for other in visible %}
            {% do costs.update({other.name: other.cost}) %}
        {% endfor %}
        {% do step.update({'cost': re.findall('\\b(?:select|join|over|group)\\b', body) | length}) %}
        {% for name in sepsismart.names_read(body) %}
            {% do step.update({'cost': step.cost + costs.get(name, 0)}) %}
        {% endfor %}
        {% set table = this.schema ~ '.' ~ this.identifier ~ '__step' ~ loop.index %}
        {% if step.cost >= least_cost and sepsismart.names_read(text.sql[step.end:step.scope.end]).count(step.name) > 1
            and body | length > ('select * from ' ~ table) | length %}
            {% set alone = namespace(sql=body) %}
            {% for other in visible | reverse %}
                {% if re.search('(\\bfrom|\\bjoin|,)\\s+' ~ other.name ~ '\\b(?!\\.)', alone.sql) %}
                    {% set alone.sql = 'with ' ~ other.name ~ ' as (' ~ text.sql[other.start:other.end] ~ ') '
                        ~ 'select * from (' ~ alone.sql ~ ')' %}
                {% endif %}
            {% endfor %}
            {% do run_query('drop table if exists ' ~ table) %}
            {% do run_query('create table ' ~ table ~ ' using parquet as ' ~ alone.sql) %}
            {% do stored.append(table) %}
            {% do step.update({'cost': 1}) %}
            {# Padded, so that every other step keeps its place in the text. #}
            {% set text.sql = text.sql[:step.start] ~ ('select * from ' ~ table).ljust(body | length) ~ text.sql[step.end:] %}
        {% endif %}
    {% endfor %}
    {{ return(text.sql) }}
{% endmacro %}

{# Each `name as (...)`, after those inside it, with the brackets that are its `scope`. #}
{% macro steps_in(sql) %}
    {% set open, steps = [{'end': sql | length}], [] %}
    {% for found in modules.re.finditer("(?s)'(?:\\\\.|[^'\\\\])*'|\\b(\\w+)\\s+as\\s*\\(|[()]", sql) %}
        {% if found[0].endswith('(') %}
            {% do open.append({'name': found[1], 'start': found.end(), 'scope': open[-1]}) %}
        {% elif found[0] == ')' %}
            {% set closed = open.pop() %}
            {% do closed.update({'end': found.start()}) %}
            {% do steps.append(closed) if closed.name %}
        {% endif %}
    {% endfor %}
    {{ return(steps) }}
{% endmacro %}

{% macro names_read(sql) %}
    {{ return(modules.re.findall('\\b(?:from|join)\\s+(\\w+)\\b(?!\\.)', sql)) }}
{% endmacro %}
