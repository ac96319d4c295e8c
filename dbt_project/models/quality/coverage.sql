-- How many stays of each hospital have each concept, from 6 hours before admission on.
with sites as (
    select source, site, count(*) as stays from {{ ref('core_stays') }} group by source, site
),

seen as (
    select stay_key, concept, facts
    from {{ ref('stay_concepts') }}
    where facts > 0

    union all

    select stays.stay_key, observations.concept, count(*)
    from {{ ref('core_observations') }} as observations
    inner join {{ ref('core_stays') }} as stays on observations.encounter_key = stays.encounter_key
    where not stays.is_timed and observations.value is not null
    group by stays.stay_key, observations.concept
),

counts as (
    select stays.source, stays.site, seen.concept, count(*) as stays, sum(seen.facts) as facts
    from seen
    inner join {{ ref('core_stays') }} as stays on seen.stay_key = stays.stay_key
    group by stays.source, stays.site, seen.concept
)

select
    sites.source,
    sites.site,
    concepts.concept,
    concepts.feed,
    feeds.is_recorded as feed_is_recorded,
    sites.stays,
    coalesce(counts.stays, 0) as stays_with_concept,
    cast(coalesce(counts.stays, 0) as double) / sites.stays as share,
    cast(coalesce(counts.facts, 0) as bigint) as facts
from sites
cross join {{ ref('all_concepts') }} as concepts
left join counts on sites.source = counts.source and sites.site = counts.site and concepts.concept = counts.concept
left join {{ ref('site_feeds') }} as feeds
    on sites.source = feeds.source and sites.site = feeds.site and concepts.feed = feeds.feed
