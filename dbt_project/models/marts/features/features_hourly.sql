{{ config(materialized=view_unless_asked()) }}

{% set names = concept_features('features_hourly') | map(attribute='feature') | list %}

-- Every hour of every stay, as known then. macros/features/statistics.sql defines the columns.
select
    source,
    stay_id,
    cast(minute / 60 as integer) as hour,
    {% for name in names %}
        cast({{ name }} as float) as {{ name }},
    {% endfor %}
    timeline_key as stay_key
from ({{ hourly_features(names, stored('feature_timelines')) }}) as features
