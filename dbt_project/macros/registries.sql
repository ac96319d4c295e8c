{#
    One row per registry patient, and a column per feature that is `known` at baseline, or later.
    The reader admits only a-z, 0-9 and _ in a feature's name, so a name is safe as SQL.
#}
{% macro registry_columns(known) %}
    {% set features = sepsismart.rows_of(
        'select distinct feature from ' ~ ref('registry_features') ~ " where known = '" ~ known ~ "' order by feature"
    ) %}
    with features as (
        select
            cells.stay_key,
            features.feature,
            case
                when features.level is null then cells.value
                when {{ sepsismart.has_level('cells.level', 'features.level') }} then 1
                else 0
            end as value
        from {{ ref('registry_values') }} as cells
        inner join {{ ref('registry_features') }} as features
            on cells.source = features.source and cells.column_name = features.column_name
        where features.known = '{{ known }}'
    )
    {#- A pivot tests each cell against each of its columns, so a wide registry is pivoted in parts. #}
    {%- set parts = features | map(attribute='feature') | batch(25) | list %}
    {%- for part in parts %},

    part_{{ loop.index }} as (
        select
            stay_key
            {%- for feature in part %},
                max(case when feature = '{{ feature }}' then value end) as {{ adapter.quote(feature) }}
            {%- endfor %}
        from features
        where feature in ('{{ part | join("', '") }}')
        group by stay_key
    )
    {%- endfor %}

    select
        patients.stay_key,
        patients.source,
        patients.stay_id
        {%- for part in parts %}
            {%- set name = 'part_' ~ loop.index %}
            {%- for feature in part %},
                {{ name }}.{{ adapter.quote(feature) }}
            {%- endfor %}
        {%- endfor %}
    from {{ ref('registry_patients') }} as patients
    {%- for part in parts %}
        left join part_{{ loop.index }} on patients.stay_key = part_{{ loop.index }}.stay_key
    {%- endfor %}
{% endmacro %}

{# A cell with several codes holds their levels, with spaces between them. #}
{% macro has_level(levels, level) -%}
    instr(' ' || {{ levels }} || ' ', ' ' || {{ level }} || ' ') > 0
{%- endmacro %}
