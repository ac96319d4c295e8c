-- The seed sepsis_codes, with the rows that a user's project adds.
{{ config(alias='sepsis_codes') }}

{{ with_own_rows('sepsis_codes') }}
