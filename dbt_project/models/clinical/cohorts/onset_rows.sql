{{ config(schema='main', alias='stored_onset_rows') }}

-- The rows of train_onset, without their features.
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
    points.suspicion_minute,
    points.stay_key
from {{ ref('onset_points') }} as points
inner join {{ ref('stays') }} as stays on points.stay_key = stays.stay_key
