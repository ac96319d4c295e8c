{{ config(meta={'uncompared': ['encounters', 'encounters_with_feed']}) }}

-- Whether each hospital records each feed. It looks at whole data sets, so only labels and
-- retrospective scores may read it; features read feature_timelines.
with encounters as (
    select * from {{ ref('core_encounters') }}
),

sites as (
    select source, site, count(*) as encounters from encounters group by source, site
),

feeds as (
    select distinct feed from {{ ref('all_concepts') }} where feed is not null
    union all
    select 'diagnoses' as feed
),

counts as (
    select encounters.source, encounters.site, evidence.feed, count(*) as encounters
    from {{ ref('encounter_feeds') }} as evidence
    inner join encounters on evidence.encounter_key = encounters.encounter_key
    group by encounters.source, encounters.site, evidence.feed
)

select
    sites.source,
    sites.site,
    feeds.feed,
    sites.encounters,
    coalesce(counts.encounters, 0) as encounters_with_feed,
    coalesce(
        case
            when named.scope is not null then true
            -- A stray row among thousands of patients is no feed.
            when declared.scope = 'by_site'
                then counts.encounters >= {{ var('least_feed_share', 0.01) }} * sites.encounters
            when declared.scope = 'all' and feeds.feed = 'cultures' then counts.encounters > 0
            else declared.scope = 'all'
        end,
        false
    ) as is_recorded
from sites
cross join feeds
left join {{ ref('meta_feeds') }} as declared
    on sites.source = declared.source and feeds.feed = declared.feed and declared.scope in ('all', 'by_site')
left join {{ ref('meta_feeds') }} as named
    on sites.source = named.source and feeds.feed = named.feed and named.scope = concat('site ', sites.site)
left join counts on sites.source = counts.source and sites.site = counts.site and feeds.feed = counts.feed
