-- A mistyped concept in a seed would silently map nothing, and a repeated row would double facts.
with named as (
    {% for seed in code_seeds() + [
        'standard_codes', 'second_concepts', 'all_units', 'repairs', 'text_values', 'all_drug_names',
    ] %}
        select '{{ seed }}' as seed, cast(concept as string) as concept from {{ ref(seed) }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select seed, concept
from named
where
    concept not in ('specimen', 'unrecognised', 'rate')
    and concept not in (select concept from {{ ref('all_concepts') }})

union all

select 'units', concept from {{ ref('unit_map') }} group by concept, unit having count(*) > 1

union all

select 'text_values', concept from {{ ref('text_values') }} group by concept, term having count(*) > 1

union all

select 'routes', route from {{ ref('routes') }} group by route having count(*) > 1

union all

select 'care_units', care_unit from {{ ref('care_units') }} group by care_unit having count(*) > 1
