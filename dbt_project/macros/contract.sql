{#
    One contract table from every enabled adapter. `columns` maps each name to its type and its
    default, which stands in for a column that is left out or NULL; a name with no default is required.
    An adapter may give a timestamp `x_time` in place of any `x_minute`.
#}
{% macro union_adapters(table, columns, accounted=true) %}
    {% if accounted %}
        {% do columns.update({
            'origin': ['string', "'" ~ table ~ "'"],
            'row_id': ['bigint', 'null'],
            'part': ['integer', '1'],
            'rejection': ['string', 'null'],
        }) %}
    {% endif %}
    {{ sepsismart.rows_as_of(table, columns) if accounted and var('as_of', none) else sepsismart.given_rows(table, columns) }}
{% endmacro %}

{# With `are_all`, an adapter may have no other columns. #}
{% macro given_rows(table, columns, are_all=true) %}
    {% for name in sepsismart.adapters_with(table) %}
        {% set relation = ref(name ~ '__' ~ table) %}
        {% set types, times = {}, [] %}
        {% for column in (adapter.get_columns_in_relation(relation) if execute else []) %}
            {% do types.update({column.name | lower: column.dtype | lower}) %}
        {% endfor %}
        {% for column in columns if column.endswith('_minute') and column not in types and column[:-6] ~ 'time' in types %}
            {% do times.append(column[:-6] ~ 'time') %}
        {% endfor %}
        {% set rows, given = sepsismart.with_minutes(relation, types, times) if times else (relation, types | list) %}
        {% for column in given if are_all and column not in columns %}
            {% do exceptions.raise_compiler_error(relation.name ~ ' has a column ' ~ column
                ~ ', which is not in the input contract. Its columns are: ' ~ columns | join(', ')
                ~ '. Each x_minute may be an x_time instead.') %}
        {% endfor %}
        select
            {%- for column, (type, default) in columns.items() %}
                {%- if given and column not in given and default is none %}
                    {%- do exceptions.raise_compiler_error(relation.name ~ ' needs the column ' ~ column) %}
                {%- endif %}
                {% if column not in given -%}
                    cast({{ default or 'null' }} as {{ type }})
                {%- elif default in (none, 'null') -%}
                    cast({{ column }} as {{ type }})
                {%- else -%}
                    coalesce(cast({{ column }} as {{ type }}), {{ default }})
                {%- endif %} as {{ column }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ rows }}
        {{ 'union all' if not loop.last }}
    {% else %}
        select
            {%- for column, (type, _) in columns.items() %}
                cast(null as {{ type }}) as {{ column }}{{ ',' if not loop.last }}
            {%- endfor %}
        where false
    {% endfor %}
{% endmacro %}

{#
    The enabled adapters that supply one of the contract's tables. dbt cannot ask whether a model exists while it
    parses, so an adapter lists its tables, here or in the var `adapter_tables`, unless they are the usual seven.
#}
{% macro adapters_with(table) %}
    {% set usual = ['encounters', 'stays', 'observations', 'intervals', 'attributes', 'outcomes', 'other_rows'] %}
    {% set tables = {
        'mimic3': usual + ['locations', 'microbiology'],
        'mimic4': usual + ['locations', 'microbiology'],
        'eicu': usual + ['locations', 'microbiology'],
        'fhir': usual + ['locations', 'microbiology'],
        'omop': usual | reject('eq', 'stays') | list + ['locations', 'microbiology'],
        'events': usual + ['locations', 'microbiology'],
        'meds': usual + ['locations', 'microbiology'],
        'clif': usual + ['locations', 'microbiology'],
    } %}
    {% do tables.update(var('adapter_tables', {})) %}
    {% set names = [] %}
    {% for name in sepsismart.enabled_adapters() %}
        {% if table in tables.get(name, usual) %}
            {% do names.append(name) %}
        {% elif execute and graph.nodes.values() | selectattr('name', 'eq', name ~ '__' ~ table) | list %}
            {% do exceptions.raise_compiler_error(name ~ '__' ~ table ~ ' would be left out. In dbt_project.yml, set the var '
                ~ 'adapter_tables: {' ~ name ~ ': [' ~ (tables.get(name, usual) + [table]) | join(', ') ~ ']}') %}
        {% endif %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{# A file's own words for refusing a row may name a patient, and reasons appear on shared pages. #}
{% macro rejected_by_source(rejection) -%}
    case when {{ rejection }} is not null then 'rejected by the source' end
{%- endmacro %}
