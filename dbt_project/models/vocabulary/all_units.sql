-- The seed units, with the rows that a user's project adds.
{{ config(alias='units') }}

-- A user's concept may have taken a bundled one's name, in another unit. The bundled factors are then wrong.
{% set rescaled %}
    select concepts.concept
    from {{ ref('all_concepts') }} as concepts
    inner join {{ ref('concepts') }} as first_units on concepts.concept = first_units.concept
    where lower(concepts.unit) != lower(first_units.unit)
{% endset %}

{{ with_own_rows('units', key=['concept', 'unit'], bundled_where='concept not in (' ~ rescaled ~ ')') }}
