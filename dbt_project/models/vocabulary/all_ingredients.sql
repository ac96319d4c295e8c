-- The seed ingredients, with the rows that a user's project adds.
{{ config(alias='ingredients') }}

{{ with_own_rows('ingredients', key=['concept', 'pattern']) }}
