{{ config(materialized='sharded') }}

{% set features = concept_features('features_hourly') %}
{% set families = features | groupby('family') %}
{% set arrived = ref('hourly_observations') %}
{% set latest = ref('latest_observations') %}

-- Every hour of every stay, as known then. Each family of concepts is pivoted from its own rows,
-- which costs a fraction of testing every row against every column.
with
{% for family, members in families %}
    {% set concepts = "'" ~ members | map(attribute='concept') | unique | join("', '") ~ "'" %}
    {{ family }}_arrived as (
        select
            stay_key,
            hour
            {%- for feature in members if feature.statistic != 'last' %},
                max(case when concept = '{{ feature.concept }}' then value_{{ feature.statistic }} end)
                    as {{ feature.feature }}
            {%- endfor %}
        from (
            select
                stay_key,
                hour,
                concept,
                cast(value_min as float) as value_min,
                cast(value_max as float) as value_max,
                cast(cast(value_sum as double) / value_count as float) as value_mean,
                cast(value_median as float) as value_median,
                cast(value_sum as float) as value_sum
            from {{ arrived }}
            where {{ in_shard() }} and clock = 'known' and concept in ({{ concepts }})
        ) as arrivals
        group by stay_key, hour
    ),

    {{ family }}_latest as (
        select
            stay_key,
            hour
            {%- for feature in members if feature.statistic == 'last' %},
                max(case when concept = '{{ feature.concept }}' then value_last end) as {{ feature.feature }}
            {%- endfor %}
        from (
            select
                stay_key,
                concept,
                cast(value_last as float) as value_last,
                {{ each_integer('from_hour', 'to_hour') }} as hour
            from {{ latest }}
            where {{ in_shard() }} and concept in ({{ concepts }})
        ) as carried
        group by stay_key, hour
    ),
{% endfor %}

grid as (
    select stay_key, source, stay_id, {{ each_integer('first_hour', 'last_hour') }} as hour
    from {{ ref('stay_spans') }}
    where {{ in_shard() }}
)

select
    grid.source,
    grid.stay_id,
    grid.hour,
    {% for feature in features %}
        {% set part = '_latest.' if feature.statistic == 'last' else '_arrived.' %}
        {% set value = feature.family ~ part ~ feature.feature %}
        {% if feature.kind == 'state' and feature.statistic == 'max' %}
            {# A state lasts through an hour in which nobody charts it. #}
            {% set value = 'coalesce(' ~ value ~ ', ' ~ feature.family ~ '_latest.' ~ feature.concept ~ '_last)' %}
        {% endif %}
        {{ finished_feature(value, feature, 'grid.hour', 'float') }} as {{ feature.feature }},
    {% endfor %}
    grid.stay_key
from grid
left join {{ ref('feed_starts') }} as feeds on grid.stay_key = feeds.stay_key
left join (select * from {{ ref('doubted_hours') }} where {{ in_shard() }}) as doubts
    on grid.stay_key = doubts.stay_key and grid.hour = doubts.hour
{% for family, members in families %}
    {% for part in [family ~ '_arrived', family ~ '_latest'] %}
        left join {{ part }} on grid.stay_key = {{ part }}.stay_key and grid.hour = {{ part }}.hour
    {% endfor %}
{% endfor %}
