{#
    What each distinct term of a column means, by the patterns of one field of eicu_terms.
    The patterns meet the few distinct terms, not the many rows.
#}
{% macro eicu_meanings(field, relation, column) %}
    select
        terms.term,
        min_by(patterns.meaning, concat(lpad(cast(patterns.priority as string), 9, '0'), patterns.pattern)) as meaning
    from (select distinct {{ column }} as term from {{ relation }}) as terms
    inner join {{ ref('eicu_terms') }} as patterns
        on lower(terms.term) like patterns.pattern
    where patterns.field = '{{ field }}'
    group by terms.term
{% endmacro %}
