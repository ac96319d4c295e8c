{#
    A wide table as facts, in one scan: one row per cell of `columns` that holds a value, with the
    column's name as `code`. A raw row's first such cell is its part 1.
#}
{% macro one_row_per_value(relation, keys, columns) %}
    select
        {{ keys | join(', ') }},
        code,
        value,
        case when code = first_code then 1 else 2 end as part
    from (
        select
            {{ (keys + columns) | join(', ') }},
            case
                {%- for column in columns %}
                when {{ column }} is not null then '{{ column }}'
                {%- endfor %}
            end as first_code
        from {{ relation }}
    ) as wide
    unpivot (value for code in ({{ columns | join(', ') }}))
{% endmacro %}
