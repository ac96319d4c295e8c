{% set gcs_policy = var('intubated_gcs', 'normal') %}

select
    mart,
    feature,
    cast(null as string) as source,
    concept,
    statistic,
    unit,
    cast(window_hours as integer) as window_hours,
    description,
    'prediction_time' as known_at,
    is_treatment,
    case when is_bounded then low end as low,
    case when is_bounded then high end as high,
    md5(concat_ws(
        '|', mart, feature, definition, case when concept = 'gcs' then '{{ escape_single_quotes(gcs_policy) }}' end
    )) as definition_hash
from {{ ref('concept_features') }}

union all

select
    mart,
    feature,
    null,
    null,
    null,
    unit,
    cast(window_hours as integer) as window_hours,
    description,
    known_at,
    is_treatment,
    low,
    high,
    md5(concat_ws(
        '|', mart, feature, revision, unit, case when uses_gcs then '{{ escape_single_quotes(gcs_policy) }}' end
    ))
from {{ ref('named_features') }}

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
    definition_hash
from {{ ref('registry_catalog') }}
