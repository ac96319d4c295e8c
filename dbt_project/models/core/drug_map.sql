{{ config(meta={'increment': 'names'}) }}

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
        patterns.pattern,
        patterns.priority,
        bundled.pattern is not null as is_late,
        row_number() over (
            partition by names.name, bundled.pattern is not null
            order by patterns.priority nulls last, patterns.pattern
        ) as choice
    from names
    inner join {{ ref('all_drug_names') }} as patterns
        on {{ name_matches('names.name', 'names.words', 'patterns.pattern') }}
    left join {{ ref('drug_names') }} as bundled
        on patterns.pattern = bundled.pattern and patterns.priority = bundled.priority and bundled.priority >= 20
),

-- A salt or a carrier is the whole drug only if every long word of the name is a plain one.
salts_and_carriers as (
    select matches.name, {{ replace_every('lower(matches.name)', '[^a-z]+', ' ') }} as letters
    from matches
    inner join {{ ref('drug_names') }} as bundled
        on matches.pattern = bundled.pattern and matches.priority = bundled.priority
    where matches.choice = 1 and bundled.priority >= 7 and not matches.is_late
),

places as (
    select name, letters, {{ each_integer('1', "1 + length(letters) - length(replace(letters, ' ', ''))") }} as place
    from salts_and_carriers
),

strangers as (
    select distinct name
    from (select name, split_part(letters, ' ', place) as word from places) as words
    where length(word) >= 5 and word not in (select word from {{ ref('plain_words') }})
),

recognised as (
    select name, concept, priority
    from matches
    where
        choice = 1 and not is_late
        and concept is distinct from 'unrecognised' and name not in (select name from strangers)
),

-- The patterns of the concepts on request take only a name that no other concept has, so they change no other feature.
late as (
    select name, concept
    from matches
    where choice = 1 and is_late and name not in (select name from recognised where priority <= 4)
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
    {{ recorded_concept('coalesce(recognised.concept, late.concept)') }} as concept,
    recognised.name is not null as is_recognised,
    -- Eye drops and a local anaesthetic's adrenaline are none of ours, whatever their ingredient's code says.
    (recognised.concept is null and recognised.priority <= 4) is true as is_excluded,
    regexp_extract(names.words, '[0-9] ?(mcg|ug|mg|g|gm|grams?) ', 1) as mass_unit,
    regexp_extract(names.words, '[0-9 ](ml|l|dl|cc|kg|min|h|hr|in|infusion|drip|gtt) ', 1) != '' as says_running
    {%- for qualifier in qualifiers %},
        qualified.{{ qualifier }} is true as says_{{ qualifier }}
    {%- endfor %}
from names
left join recognised on names.name = recognised.name
left join late on names.name = late.name
left join qualified on names.name = qualified.name
