{{ config(materialized=view_unless_asked()) }}

{% set names = concept_features('features_hourly') | map(attribute='feature') | list %}

-- Every hour of every stay, as known then. macros/features/statistics.sql defines the columns.
{{ hourly_features(names, stored('feature_timelines'), as_mart=true) }}
