-- One row per drug name in use that means a concept. Matching names, not rows, keeps the patterns cheap.
with names as (
    select distinct name from {{ ref('all_intervals') }}
),

matches as (
    select
        names.name,
        patterns.concept,
        row_number() over (partition by names.name order by patterns.priority nulls last, patterns.pattern) as choice
    from names
    inner join {{ ref('all_drug_names') }} as patterns on lower(names.name) like patterns.pattern
)

select name, concept
from matches
where choice = 1 and concept is not null
