{{ config(materialized='by_source') }}

with doubts as (
    select
        stay_key
        {%- for concept in concepts_with_a_feed() %},
            max({{ concept }}) as {{ concept }}
        {%- endfor %}
    from {{ ref('doubted_hours') }}
    where hour <= 24
    group by stay_key
)

select
    stays.source,
    stays.stay_id,
    {% for feature in concept_features('features_first_day') %}
        cast({{ finished_feature('first_day.' ~ feature.feature, feature, 24, 'decimal(12, 4)') }} as double)
            as {{ feature.feature }},
    {% endfor %}
    sofa.sofa,
    stays.stay_key
from {{ ref('stay_spans') }} as stays
inner join {{ ref('first_day_values') }} as first_day
    on stays.stay_key = first_day.stay_key and first_day.clock = 'known'
inner join {{ ref('sofa') }} as sofa on stays.stay_key = sofa.stay_key and sofa.clock = 'known' and sofa.hour is null
left join {{ ref('feed_starts') }} as feeds on stays.stay_key = feeds.stay_key
left join doubts on stays.stay_key = doubts.stay_key
