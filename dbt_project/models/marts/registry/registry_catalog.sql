select
    case when known = 'baseline' then 'features_registry' else 'registry_retrospective' end as mart,
    feature,
    source,
    concept,
    statistic,
    unit,
    cast(null as integer) as window_hours,
    description,
    case when known = 'baseline' then 'prediction_time' else 'later' end as known_at,
    is_treatment,
    low,
    high,
    md5(concat_ws('|', feature, concept, statistic, level, unit, low, high, known, time_zero)) as definition_hash
from {{ ref('registry_features') }}
