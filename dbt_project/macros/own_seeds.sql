{#
    A bundled seed, and the seed that the var `own_seeds` names for it. A project that uses this
    one as a package cannot edit its files, and a copy of them would miss every later release.
    An own row replaces the bundled one that has its `key`.
#}
{% macro with_own_rows(seed, key=[], bundled_where='true') %}
    {% set extendable = ['concepts', 'units', 'drug_names', 'ingredients', 'sepsis_definitions', 'sepsis_codes'] %}
    {% set own = var('own_seeds', {}) %}
    {% for name in own if name not in extendable %}
        {% do exceptions.raise_compiler_error('own_seeds can add to ' ~ extendable | join(', ') ~ ', not to ' ~ name) %}
    {% endfor %}
    select * from {{ ref(seed) }} as bundled
    where {{ bundled_where }}
    {% if seed in own %}
        {% if key %}
            and not exists (
                select 1 from {{ ref(own[seed]) }} as own
                where {% for column in key %}cast(own.{{ column }} as string) = bundled.{{ column }}{{ ' and ' if not loop.last }}{% endfor %}
            )
        {% endif %}
        union all
        select
            {%- for column in (adapter.get_columns_in_relation(ref(seed)) if execute else []) %}
                cast(own.{{ adapter.quote(column.name) }} as {{ column.dtype }}){{ ',' if not loop.last }}
            {%- endfor %}
        from {{ ref(own[seed]) }} as own
    {% endif %}
{% endmacro %}

{# The seeded codes of each source in `sources`. A user's own row for a code replaces the bundled one. #}
{% macro codes_of(sources) %}
    select source, code, concept, unit, value
    from (
        select
            sources.source,
            seeded.*,
            max(seeded.is_own) over (partition by sources.source, seeded.code) as has_own
        from (
            {% for seed in sepsismart.code_seeds() %}
                select
                    cast(source as string) as sources,
                    cast(code as string) as code,
                    cast(concept as string) as concept,
                    cast(unit as string) as unit,
                    cast(value as double) as value,
                    {{ 1 if seed in var('code_seeds', []) else 0 }} as is_own
                from {{ ref(seed) }}
                {{ 'union all' if not loop.last }}
            {% endfor %}
        ) as seeded
        inner join {{ sources }} as sources
            on instr(concat(' ', seeded.sources, ' '), concat(' ', sources.source, ' ')) > 0
    ) as codes
    where is_own = has_own
{% endmacro %}

{# The seed standard_codes, with each code once more under its OMOP concept id. #}
{% macro standard_codes() %}
    select code, concept, usual_unit, factor, value, label from {{ ref('standard_codes') }}
    union all
    select concat('OMOP/', omop_id), concept, usual_unit, factor, value, label
    from {{ ref('standard_codes') }}
    where omop_id is not null
{% endmacro %}

{# What each code seed calls its codes. A user's seed need not have a `label`. A standard code has no `sources`. #}
{% macro code_labels() %}
    select cast(null as string) as sources, code, label from ({{ sepsismart.standard_codes() }}) as standard
    union all
    {% for seed in sepsismart.code_seeds() %}
        {% set relation = ref(seed) %}
        {% set columns = adapter.get_columns_in_relation(relation) | map(attribute='name') | list if execute else [] %}
        select
            cast(source as string) as sources,
            cast(code as string) as code,
            cast({{ 'label' if 'label' in columns else 'null' }} as string) as label
        from {{ relation }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
{% endmacro %}
