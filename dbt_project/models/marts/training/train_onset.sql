{{ config(materialized=view_unless_asked()) }}

{{ hourly_set('onset_rows', ['label', 'label_1h', 'label_2h', 'label_3h', 'label_4h', 'label_5h']) }}
