-- What a source records that no seed turns into a concept, by frequency.
with facts as (
    select facts.source, facts.origin, facts.code, facts.part, codes.code is not null as is_listed
    from {{ ref('all_observations') }} as facts
    left join {{ ref('code_map') }} as codes on facts.source = codes.source and facts.code = codes.code
    where codes.concept is null

    union all

    select facts.source, facts.origin, coalesce(facts.name, facts.code), facts.part, codes.code is not null
    from {{ ref('all_intervals') }} as facts
    left join {{ ref('code_map') }} as codes on facts.source = codes.source and facts.code = codes.code
    left join {{ ref('drug_map') }} as drugs on facts.name = drugs.name
    where case when codes.code is null then drugs.concept else codes.concept end is null
)

select
    source,
    origin,
    code,
    case when is_listed then 'left out on purpose' else 'no concept has this code' end as reason,
    count(case when part = 1 then 1 end) as raw_rows,
    count(*) as facts
from facts
group by source, origin, code, is_listed
order by source asc, count(*) desc, origin asc, code asc
