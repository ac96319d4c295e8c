{# The definition behind cohort_sepsis3 (`cohort_definition`) or early warning (`onset_definition`), quoted. #}
{% macro chosen_definition(purpose) %}
    {% set name = {
        'cohort': var('cohort_definition', 'sepsis3'), 'onset': var('onset_definition', 'sepsis3_rise'),
    }[purpose] | string %}
    {% set allowed = sepsismart.rows_of(
        'select definition from ' ~ ref('all_sepsis_definitions')
        ~ (" where onset != 'none'" if purpose == 'onset' else " where method = 'clinical'")
    ) | map(attribute='definition') | list %}
    {% if execute and name not in allowed %}
        {% do exceptions.raise_compiler_error(purpose ~ '_definition must be one of: ' ~ allowed | join(', ')) %}
    {% endif %}
    {{ return("'" ~ escape_single_quotes(name) ~ "'") }}
{% endmacro %}

{% macro cohort_members(cohort, labels) %}
    select
        stays.source,
        stays.stay_id,
        stays.patient_id,
        stays.site,
        stays.age_years,
        stays.sex,
        labels.definition,
        labels.is_septic,
        labels.suspicion_minute,
        labels.onset_minute,
        stays.stay_key
    from {{ ref('cohort_exclusions') }} as exclusions
    inner join {{ ref('stays') }} as stays on exclusions.stay_key = stays.stay_key
    inner join {{ labels }} as labels on stays.stay_key = labels.stay_key
    where exclusions.cohort = '{{ cohort }}' and exclusions.failed_step is null
{% endmacro %}

{# The rows of one cohort in mortality_points whose outcome is known, with every feature. #}
{% macro mortality_set(cohort, outcome) %}
    with points as (
        select
            points.*,
            cast(labels.{{ outcome }} as integer) as label,
            avg(case when labels.{{ outcome }} is null then 0 else 1 end) over (partition by labels.source) as followed
        from {{ ref('mortality_points') }} as points
        inner join {{ ref('label_mortality') }} as labels on points.stay_key = labels.stay_key
        where points.cohort = '{{ cohort }}'
    )

    select
        stays.source,
        stays.stay_id,
        stays.patient_id,
        stays.site,
        stays.period,
        points.hour,
        {{ sepsismart.patient_fold('stays.source', 'stays.patient_id') }} as fold,
        points.label
        {%- set from_registries = sepsismart.feature_names('features_registry') %}
        {%- set written = [] %}
        {%- for mart in ['features_static', 'features_first_day', 'features_registry'] %}
            {%- for feature in sepsismart.feature_names(mart) if feature not in written %},
                {%- set name = adapter.quote(feature) %}
                {%- do written.append(feature) %}
                {% if mart != 'features_registry' and feature in from_registries -%}
                    coalesce(features_registry.{{ name }}, {{ mart }}.{{ name }}) as {{ name }}
                {%- else -%}
                    {{ mart }}.{{ name }}
                {%- endif %}
            {%- endfor %}
        {%- endfor %}
    from points
    inner join {{ ref('stays') }} as stays on points.stay_key = stays.stay_key
    inner join {{ ref('features_static') }} as features_static on points.stay_key = features_static.stay_key
    left join {{ ref('features_first_day') }} as features_first_day on points.stay_key = features_first_day.stay_key
    left join {{ ref('features_registry') }} as features_registry on points.stay_key = features_registry.stay_key
    -- A source that stops following people at discharge knows mostly the deaths, which would bias any model.
    where points.label is not null and points.followed >= 0.9
{% endmacro %}
