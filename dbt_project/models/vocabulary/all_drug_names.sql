-- The seed drug_names, with the rows that a user's project adds.
{{ config(alias='drug_names') }}

{{ with_own_rows('drug_names') }}
