-- One row per mart and feature that is a statistic of a concept. The feature marts loop over it.
select
    statistics.mart,
    concat(concepts.concept, '_', statistics.statistic) as feature,
    concepts.concept,
    concepts.family,
    concepts.kind,
    concepts.feed,
    statistics.statistic,
    statistics.window_hours,
    coalesce(statistics.unit, concepts.unit) as unit,
    concepts.is_treatment,
    concat(concepts.description, ': ', statistics.description) as description,
    statistics.unit is null and concepts.kind != 'amount'
    and statistics.statistic not like 'change%' and statistics.statistic not like 'sd%' as is_bounded,
    concepts.low,
    concepts.high
from {{ ref('all_concepts') }} as concepts
inner join {{ ref('feature_statistics') }} as statistics on concepts.kind = statistics.kind
-- A concept of level -1 is in no mart. Its one row lets the catalog describe what is asked for by name.
where concepts.window_level >= statistics.window_level and (concepts.window_level < 0) = (statistics.window_level < 0)
