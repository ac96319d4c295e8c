{#
    What each distinct term of a column means, by the patterns of one field of a seed.
    The patterns meet the few distinct terms, not the many rows.
#}
{% macro term_meanings(seed, field, relation, column) %}
    select
        terms.term,
        min_by(patterns.meaning, concat(lpad(cast(patterns.priority as string), 9, '0'), patterns.pattern)) as meaning
    from (select distinct {{ column }} as term from {{ relation }}) as terms
    inner join {{ ref(seed) }} as patterns
        on lower(trim(terms.term)) like patterns.pattern
    where patterns.field = '{{ field }}'
    group by terms.term
{% endmacro %}

{% macro eicu_meanings(field, relation, column) %}
    {{ sepsismart.term_meanings('eicu_terms', field, relation, column) }}
{% endmacro %}

{% macro infection_meanings(field, relation, column) %}
    {{ sepsismart.term_meanings('infection_terms', field, relation, column) }}
{% endmacro %}

{# A name as lower-case words with a blank around each: 'Pip/Tazo 3%' is ' pip tazo 3 pct '. #}
{% macro words_of(name) -%}
    {{ sepsismart.replace_every("concat(' ', replace(lower(" ~ name ~ "), '%', ' pct '), ' ')", '[^a-z0-9.]+', ' ') }}
{%- endmacro %}

{% macro name_matches(name, words, pattern) -%}
    (lower(trim({{ name }})) like {{ pattern }} or {{ words }} like {{ pattern }})
{%- endmacro %}
