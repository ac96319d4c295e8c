{#
    One contract table from every enabled adapter. `columns` maps each name to its type and its
    default, which stands in for a column that is left out or NULL; a name with no default is required.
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
    {% for name in sepsismart.enabled_adapters() %}
        {% set relation = ref(name ~ '__' ~ table) %}
        {% set given = adapter.get_columns_in_relation(relation) | map(attribute='name') | map('lower') | list
            if execute else [] %}
        {% for column in given if column not in columns %}
            {% do exceptions.raise_compiler_error(relation.name ~ ' has a column ' ~ column
                ~ ', which is not in the input contract. Its columns are: ' ~ columns | join(', ')) %}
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
        from {{ relation }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
{% endmacro %}

{# A file's own words for refusing a row may name a patient, and reasons appear on shared pages. #}
{% macro rejected_by_source(rejection) -%}
    case when {{ rejection }} is not null then 'rejected by the source' end
{%- endmacro %}
