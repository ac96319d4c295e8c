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
)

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
inner join {{ ref('definition_digests') }} as of_mart on concat('mart:', features.mart) = of_mart.subject
inner join {{ ref('definition_digests') }} as of_inputs on features.inputs = of_inputs.subject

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
