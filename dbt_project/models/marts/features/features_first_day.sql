{{ config(materialized='by_source') }}

-- No fact means zero only where its feed is recorded, and nothing casts doubt on it. An unknown dose is no number.
with doubts as (
    select
        stay_key
        {%- for feed in feed_names() %},
            max(
                concept = 'unread_{{ feed }}'
                {{- " or concept in ('other_vasopressor', 'noted_cardiovascular')" if feed == 'infusions' }}
            ) as {{ feed }}
        {%- endfor %}
    from {{ ref('first_day_observations') }}
    where clock = 'known' and value_max > 0
    group by stay_key
)

select
    stays.source,
    stays.stay_id,
    {% for feature in concept_features('features_first_day') %}
        cast(
            {%- if feature.feed %}
                nullif(coalesce(first_day.{{ feature.feature }}, case
                    when stays.{{ feature.feed }}_from <= 1440 and doubts.{{ feature.feed }} is not true then 0
                end), {{ unknown_dose() }})
            {%- else %}
                first_day.{{ feature.feature }}
            {%- endif %}
            as double
        ) as {{ feature.feature }},
    {% endfor %}
    sofa.sofa,
    stays.stay_key
from {{ ref('feature_timelines') }} as stays
inner join {{ ref('first_day_values') }} as first_day
    on stays.stay_key = first_day.stay_key and first_day.clock = 'known'
inner join {{ ref('sofa') }} as sofa on stays.stay_key = sofa.stay_key and sofa.clock = 'known' and sofa.hour is null
left join doubts on stays.stay_key = doubts.stay_key
