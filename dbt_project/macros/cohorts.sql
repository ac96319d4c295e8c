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

{# The model `rows`, with its `labels`, and then every static, hourly and window feature. #}
{% macro hourly_set(rows, labels) %}
    {% set names = [] %}
    {% for mart in ['features_static', 'features_hourly', 'features_window'] %}
        {% do names.extend(sepsismart.feature_names(mart)) %}
    {% endfor %}
    {% set points = sepsismart.stored(rows) %}
    {% set spans %}
        (
            select timelines.stay_key, timelines.first_hour, chosen.last_hour
            from (select stay_key, max(hour) as last_hour from {{ points }} as points group by stay_key) as chosen
            inner join {{ sepsismart.stored('feature_timelines') }} as timelines on chosen.stay_key = timelines.stay_key
        )
    {% endset %}
    select
        features.source,
        features.stay_id,
        points.patient_id,
        points.site,
        points.period,
        points.hour,
        points.fold,
        points.{{ labels | join(', points.') }},
        points.onset_minute,
        points.suspicion_minute
        {%- for name in names %},
            features.{{ name }}
        {%- endfor %}
    from ({{ sepsismart.hourly_features(names, spans, as_mart=true) }}) as features
    inner join {{ points }} as points on features.stay_key = points.stay_key and features.hour = points.hour
{% endmacro %}

{# The rows of one cohort in mortality_points whose outcome is known, with every feature. #}
{% macro mortality_set(cohort, outcome) %}
    with points as (
        select
            points.*,
            cast(labels.{{ outcome }} as integer) as label,
            avg(case when labels.{{ outcome }} is null then 0 else 1 end) over (partition by labels.source) as followed
        from {{ sepsismart.stored('mortality_points') }} as points
        inner join {{ sepsismart.stored('label_mortality') }} as labels on points.stay_key = labels.stay_key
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
    inner join {{ sepsismart.stored('stays') }} as stays on points.stay_key = stays.stay_key
    inner join {{ sepsismart.stored('features_static') }} as features_static on points.stay_key = features_static.stay_key
    left join {{ sepsismart.stored('features_first_day') }} as features_first_day on points.stay_key = features_first_day.stay_key
    left join {{ sepsismart.stored('features_registry') }} as features_registry on points.stay_key = features_registry.stay_key
    -- A source that stops following people at discharge knows mostly the deaths, which would bias any model.
    -- A registry's own rule for early discharges leaves some unknown at day 28 by design, and its study gives the bounds.
    where
        points.label is not null
        and points.followed >= case when points.has_discharge_rule and {{ outcome == 'died_28d' }} then 0.6 else 0.9 end
{% endmacro %}
