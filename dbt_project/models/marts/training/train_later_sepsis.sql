{{ config(materialized=view_unless_asked()) }}

-- One row a stay: train_onset at one hour, labelled with any later onset in the stay.
-- A stay that is labelled without a time of onset may have been septic already.
{{ hourly_set(
    'cast(points.onset_minute is not null as integer) as label',
    'points.hour = ' ~ var('landmark_hour', 6) | int ~ ' and coalesce(points.onset_minute > 60 * points.hour, points.label = 0)'
) }}
