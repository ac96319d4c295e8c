{% set qualifiers = ['no_dose', 'as_needed', 'single_dose', 'total', 'intravenous'] %}

-- One row per drug name in use: its concept, and what else it says. Matching names, not rows, keeps the patterns cheap.
with names as (
    select name, {{ words_of('name') }} as words
    from (select distinct name from {{ ref('all_intervals') }} where name is not null) as used
),

matches as (
    select
        names.name,
        patterns.concept,
        row_number() over (partition by names.name order by patterns.priority nulls last, patterns.pattern) as choice
    from names
    inner join {{ ref('all_drug_names') }} as patterns
        on {{ name_matches('names.name', 'names.words', 'patterns.pattern') }}
),

qualified as (
    select
        names.name
        {%- for qualifier in qualifiers %},
            max(patterns.meaning = '{{ qualifier }}') as {{ qualifier }}
        {%- endfor %}
    from names
    inner join {{ ref('drug_qualifiers') }} as patterns
        on {{ name_matches('names.name', 'names.words', 'patterns.pattern') }}
    group by names.name
)

select
    names.name,
    {{ recorded_concept("nullif(matches.concept, 'unrecognised')") }} as concept,
    matches.name is not null and coalesce(matches.concept, '') != 'unrecognised' as is_recognised
    {%- for qualifier in qualifiers %},
        qualified.{{ qualifier }} is true as says_{{ qualifier }}
    {%- endfor %}
from names
left join matches on names.name = matches.name and matches.choice = 1
left join qualified on names.name = qualified.name
