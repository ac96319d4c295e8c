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
                when features.level = cells.level then 1
                else 0
            end as value
        from {{ ref('registry_values') }} as cells
        inner join {{ ref('registry_features') }} as features
            on cells.source = features.source and cells.column_name = features.column_name
        where features.known = '{{ known }}'
    )

    select
        patients.stay_key,
        patients.source,
        patients.stay_id
        {%- for row in features %},
            max(case when features.feature = '{{ row.feature }}' then features.value end)
                as {{ adapter.quote(row.feature) }}
        {%- endfor %}
    from {{ ref('registry_patients') }} as patients
    left join features on patients.stay_key = features.stay_key
    group by patients.stay_key, patients.source, patients.stay_id
{% endmacro %}
