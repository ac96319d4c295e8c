{{ config(materialized='by_source') }}

-- One row a stay: train_onset at one hour, labelled with any later onset in the stay.
-- A stay that is labelled without a time of onset may have been septic already.
select
    source,
    stay_id,
    patient_id,
    site,
    period,
    hour,
    fold,
    cast(onset_minute is not null as integer) as label,
    onset_minute,
    suspicion_minute
    {%- for mart in ['features_static', 'features_hourly', 'features_window'] %}
        {%- for feature in feature_names(mart) %},
            {{ feature }}
        {%- endfor %}
    {%- endfor %}
from {{ ref('train_onset') }}
where hour = {{ var('landmark_hour', 6) }} and coalesce(onset_minute > 60 * hour, label = 0)
