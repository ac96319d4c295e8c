{{ config(materialized='sharded') }}

select
    stays.source,
    stays.stay_id,
    stays.patient_id,
    stays.site,
    stays.period,
    points.hour,
    {{ patient_fold('stays.source', 'stays.patient_id') }} as fold,
    cast(points.label as integer) as label,
    {% for horizon in range(1, 6) %}
        cast(coalesce(
            points.onset_minute > 60 * points.hour and points.onset_minute <= 60 * (points.hour + {{ horizon }}),
            false
        ) as integer) as label_{{ horizon }}h,
    {% endfor %}
    points.onset_minute,
    points.suspicion_minute
    {%- for mart in ['features_static', 'features_hourly', 'features_window'] %}
        {%- for feature in feature_names(mart) %},
            cast({{ mart }}.{{ feature }} as float) as {{ feature }}
        {%- endfor %}
    {%- endfor %}
from {{ ref('features_hourly') }} as features_hourly
inner join {{ ref('onset_points') }} as points
    on features_hourly.stay_key = points.stay_key and features_hourly.hour = points.hour
inner join {{ ref('features_window') }} as features_window
    on points.stay_key = features_window.stay_key and points.hour = features_window.hour
inner join {{ ref('features_static') }} as features_static on points.stay_key = features_static.stay_key
inner join {{ ref('stays') }} as stays on points.stay_key = stays.stay_key
where
    {{ in_shard('features_hourly.stay_key') }}
    and {{ in_shard('features_window.stay_key') }}
    and {{ in_shard('points.stay_key') }}
