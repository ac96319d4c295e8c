{#
    A bundled seed, and the seed that the var `own_seeds` names for it. A project that uses this
    one as a package cannot edit its files, and a copy of them would miss every later release.
#}
{% macro with_own_rows(seed) %}
    {% set extendable = ['concepts', 'units', 'drug_names', 'sepsis_definitions', 'sepsis_codes'] %}
    {% set own = var('own_seeds', {}) %}
    {% for name in own if name not in extendable %}
        {% do exceptions.raise_compiler_error('own_seeds can add to ' ~ extendable | join(', ') ~ ', not to ' ~ name) %}
    {% endfor %}
    select * from {{ ref(seed) }}
    {% if seed in own %}
        union all
        select
            {%- for column in (adapter.get_columns_in_relation(ref(seed)) if execute else []) %}
                cast(own.{{ adapter.quote(column.name) }} as {{ column.dtype }}){{ ',' if not loop.last }}
            {%- endfor %}
        from {{ ref(own[seed]) }} as own
    {% endif %}
{% endmacro %}
