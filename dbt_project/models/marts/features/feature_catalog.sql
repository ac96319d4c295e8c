with features as (
    select
        mart,
        feature,
        concept,
        statistic,
        unit,
        cast(window_hours as integer) as window_hours,
        description,
        'prediction_time' as known_at,
        is_treatment,
        case when is_bounded then low end as low,
        case when is_bounded then high end as high,
        concept as inputs
    from {{ ref('concept_features') }}

    union all

    select
        mart,
        feature,
        null,
        null,
        unit,
        cast(window_hours as integer),
        description,
        known_at,
        is_treatment,
        low,
        high,
        coalesce(inputs, 'every_concept')
    from {{ ref('named_features') }}
),

bundled as (
    select
        mart,
        feature,
        cast(null as string) as source,
        concept,
        statistic,
        unit,
        window_hours,
        description,
        known_at,
        is_treatment,
        low,
        high,
        md5(concat_ws(
            '|', mart, feature, unit, cast(window_hours as string), of_mart.digest, of_inputs.digest
        )) as definition_hash,
        of_inputs.source_hashes
    from features
    inner join {{ ref('definition_digests') }} as of_mart
        on concat('mart:', replace(features.mart, 'features_on_request', 'features_window')) = of_mart.subject
    inner join {{ ref('definition_digests') }} as of_inputs on features.inputs = of_inputs.subject
)

select * from bundled

-- A feature of the user's own rests on its SQL, and on every concept and feature that this names.
-- A subquery may read any of them.
{% for name, own in own_features().items() %}
    {% set sql = own_sql(name) %}
    union all

    select
        'features_own',
        '{{ name }}',
        null,
        null,
        null,
        {{ text_literal(own.get('unit', 'unknown')) }},
        null,
        {{ text_literal(own.get('description', name)) }},
        'prediction_time',
        coalesce(max(is_treatment), false),
        null,
        null,
        md5(concat_ws(
            '|', '{{ name }}', '{{ local_md5(sql) }}',
            {{ sorted_list('definition_hash', '') }}
        )),
        min(source_hashes)
    from bundled
    where
        ({{ 'select' in sql }} and mart not in ('features_on_request', 'features_scores'))
        or instr({{ text_literal(sql) }}, coalesce(concept, feature)) > 0
{% endfor %}

union all

select
    mart,
    feature,
    source,
    concept,
    statistic,
    unit,
    window_hours,
    description,
    known_at,
    is_treatment,
    low,
    high,
    definition_hash,
    null
from {{ ref('registry_catalog') }}
