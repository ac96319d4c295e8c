-- The seed concepts, with the rows that a user's project adds.
{{ config(alias='concepts') }}

{{ with_own_rows('concepts', key=['concept']) }}
