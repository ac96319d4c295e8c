{{ config(materialized=view_unless_asked()) }}

{% set names = (concept_features('features_window') + rows_of(
    'select feature from ' ~ ref('named_features') ~ " where mart = 'features_window' order by feature"
)) | map(attribute='feature') | list %}

-- Statistics over the hours up to each row of features_hourly, and scores as they were known then.
-- macros/features/statistics.sql and named.sql define the columns.
{{ hourly_features(names, stored('feature_timelines'), as_mart=true) }}
