{{ config(schema='main', meta={'increment': 'names'}) }}

-- What each drug in use is made of. Its concept is already settled, so only that concept's patterns are tried,
-- and vancomycin in saline is vancomycin. Nothing here reaches a feature or a label.
with used as (
    select distinct source, concept, coalesce(code, '') as code, coalesce(label, '') as label
    from {{ ref('treatment_entries') }}
),

labels as (
    {{ code_labels() }}
),

code_labels as (
    select * from labels
    union all
    select null, concat(systems.code_system, '/', labels.code), labels.label
    from labels
    inner join {{ ref('code_systems') }} as systems on instr(labels.sources, systems.codes_of) > 0
),

-- The row's own name comes first. Its code's label serves where that names nothing that we know.
names as (
    select used.*, label as name, 1 as name_rank from used where label != ''

    union all

    select used.*, coalesce(code_labels.label, used.code), 2
    from used
    left join code_labels
        on
            used.code = code_labels.code
            and instr(concat(' ', coalesce(code_labels.sources, used.source), ' '), concat(' ', used.source, ' ')) > 0
),

worded as (
    select names.*, {{ words_of('name') }} as words from names
),

matches as (
    select
        worded.*,
        patterns.ingredient,
        patterns.class,
        row_number() over (
            partition by worded.source, worded.concept, worded.code, worded.label
            order by
                patterns.pattern = '%', worded.name_rank, patterns.priority nulls last, patterns.pattern, worded.name
        ) as choice
    from worded
    inner join {{ ref('all_ingredients') }} as patterns
        on worded.concept = patterns.concept and {{ name_matches('worded.name', 'worded.words', 'patterns.pattern') }}
)

select
    -- A drug's key does not depend on which others are in use.
    substring(md5(concat_ws('|', source, concept, length(code), code, label)), 1, 12) as drug_key,
    source,
    concept,
    code,
    label,
    coalesce(nullif(label, ''), name) as name,
    lower(ingredient) as ingredient,
    lower(class) as class
from matches
where choice = 1
