{{ config(materialized=view_unless_asked()) }}

{{ hourly_set('points.label, points.label_1h, points.label_2h, points.label_3h, points.label_4h, points.label_5h') }}
