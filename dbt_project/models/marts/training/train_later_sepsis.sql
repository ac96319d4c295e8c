{{ config(materialized=view_unless_asked()) }}

{{ hourly_set('later_sepsis_rows', ['label']) }}
