{{ config(materialized='by_source') }}

-- What a source records that no seed turns into a concept, by frequency.
with counted as (
    {% for table, name in [('all_observations', 'cast(null as string)'), ('all_intervals', 'name')] %}
        select
            source,
            origin,
            code,
            {{ name }} as name,
            count(case when part = 1 then 1 end) as raw_rows,
            count(*) as facts
        from {{ ref(table) }}
        group by source, origin, code{{ ', name' if name == 'name' }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

unmapped as (
    select
        counted.source,
        counted.origin,
        coalesce(counted.name, counted.code) as code,
        codes.code is not null as is_listed,
        counted.raw_rows,
        counted.facts
    from counted
    left join {{ ref('code_map') }} as codes on counted.source = codes.source and counted.code = codes.code
    left join {{ ref('drug_map') }} as drugs on counted.name = drugs.name
    where case when codes.code is null then drugs.concept else codes.concept end is null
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
order by source asc, facts desc, origin asc, code asc
