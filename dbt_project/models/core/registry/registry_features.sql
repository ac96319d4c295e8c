-- One row per registry and feature, as its manifest declares. A category has a feature for each level.
select
    features.source,
    features.feature,
    features.column_name,
    features.level,
    declared.known,
    declared.concept,
    declared.statistic,
    coalesce(concepts.unit, declared.unit) as unit,
    coalesce(concepts.low, declared.low) as low,
    coalesce(concepts.high, declared.high) as high,
    declared.is_treatment or coalesce(concepts.is_treatment, false) as is_treatment,
    concat_ws(
        ': ',
        coalesce(declared.description, concepts.description, declared.column_name),
        declared.statistic,
        features.level
    ) as description,
    settings.time_zero
from {{ source('registry', 'features') }} as features
inner join {{ source('registry', 'columns') }} as declared
    on features.source = declared.source and features.column_name = declared.column_name
inner join {{ source('registry', 'settings') }} as settings on features.source = settings.source
left join {{ ref('all_concepts') }} as concepts on declared.concept = concepts.concept
where features.source in (select source from {{ ref('core_stays') }})
