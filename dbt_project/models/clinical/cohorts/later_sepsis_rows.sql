{{ config(schema='main', alias='stored_later_sepsis_rows') }}

-- One row a stay: train_onset's at one hour, labelled with any later onset in the stay.
-- A stay that is labelled without a time of onset may have been septic already.
select
    points.source,
    points.stay_id,
    points.patient_id,
    points.site,
    points.period,
    points.hour,
    points.fold,
    cast(points.onset_minute is not null as integer) as label,
    points.onset_minute,
    points.suspicion_minute,
    points.stay_key
from {{ ref('onset_rows') }} as points
where
    points.hour = {{ var('landmark_hour', 6) | int }}
    and coalesce(points.onset_minute > 60 * points.hour, points.label = 0)
