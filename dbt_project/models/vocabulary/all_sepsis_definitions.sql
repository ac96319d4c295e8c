-- The seed sepsis_definitions, with the rows that a user's project adds.
{{ config(alias='sepsis_definitions') }}

{{ with_own_rows('sepsis_definitions') }}
