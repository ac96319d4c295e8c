{{ config(materialized='by_source', meta={'increment': 'sum', 'sort_by': 'source, facts desc, origin, code'}) }}

-- What a source records that no seed turns into a concept, by frequency.
with observed as (
    select source, origin, code, count(case when part = 1 then 1 end) as raw_rows, count(*) as facts
    from {{ ref('all_observations') }}
    group by source, origin, code
),

unmapped as (
    select
        observed.source,
        observed.origin,
        observed.code,
        codes.code is not null as is_listed,
        observed.raw_rows,
        observed.facts
    from observed
    left join {{ ref('code_map') }} as codes on observed.source = codes.source and observed.code = codes.code
    where codes.concept is null

    union all

    select source, origin, coalesce(name, code), is_recognised, case when part = 1 then 1 else 0 end, 1
    from {{ ref('matched_intervals') }}
    where concept is null
)

select
    source,
    origin,
    code,
    case when is_listed then 'left out on purpose' else 'no concept has this code' end as reason,
    cast(sum(raw_rows) as bigint) as raw_rows,
    cast(sum(facts) as bigint) as facts
from unmapped
group by source, origin, code, is_listed
