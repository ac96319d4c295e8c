-- The seed units, with the rows that a user's project adds.
{{ config(alias='units') }}

{{ with_own_rows('units', key=['concept', 'unit']) }}
