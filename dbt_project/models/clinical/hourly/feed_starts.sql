{{ config(materialized='sharded') }}

{% set feeds = rows_of('select distinct feed from ' ~ ref('all_concepts') ~ ' where feed is not null order by feed') %}

-- One row per stay: the hour from which each feed is known to be recorded, so that silence means
-- "not given". Where only some hospitals record a feed, that is the stay's own first fact from it.
with first_facts as (
    select hourly.stay_key, concepts.feed, min(hourly.hour) as hour
    from {{ ref('hourly_observations') }} as hourly
    inner join {{ ref('all_concepts') }} as concepts on hourly.concept = concepts.concept
    -- A note can turn the flag `vasopressor` on in a hospital that records no infusions.
    where
        {{ in_shard('hourly.stay_key') }}
        and hourly.clock = 'known'
        and concepts.feed is not null
        and concepts.concept != 'vasopressor'
    group by hourly.stay_key, concepts.feed
),

starts as (
    select stay_key, feed, hour from first_facts
    union all
    select stays.stay_key, declared.feed, 0 as hour
    from {{ ref('stay_spans') }} as stays
    inner join {{ ref('meta_feeds') }} as declared on stays.source = declared.source and declared.scope = 'all'
    where {{ in_shard('stays.stay_key') }}
)

select
    stay_key
    {%- for row in feeds %},
        min(case when feed = '{{ row.feed }}' then hour end) as {{ row.feed }}
    {%- endfor %}
from starts
group by stay_key
