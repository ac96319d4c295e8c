{{ config(schema='main', alias='stored_subjects') }}

-- One row per concept, and per working fact such as `unread_fluids`, with what its definitions need to know of it.
with window_columns as (
    select concept, {{ sorted_list('statistic', ' ') }} as statistics
    from {{ ref('concept_features') }}
    where mart = 'features_window'
    group by concept
)

select
    concepts.concept,
    -- The groups of definitions that apply, of which the first that has a name defines it.
    concat_ws(' ', case when concepts.feed is not null then 'feed' end, concepts.kind, 'common arrival fallback')
        as applies,
    coalesce(window_columns.statistics, '') as hourly_statistics,
    coalesce(concepts.feed, '') as feed,
    60 * coalesce(concepts.carry_hours, 0) as carry_minutes,
    -- The latest value is kept in 36 bits.
    case when greatest(concepts.high, -concepts.low) < 3e6 then 10000 else 100 end as scale
from {{ ref('all_concepts') }} as concepts
left join window_columns on concepts.concept = window_columns.concept

{% for feed in feed_names() %}
    union all
    select 'unread_{{ feed }}', 'common arrival fallback', '', '', 0, 1
{% endfor %}
union all
select 'urine_hours', 'common arrival fallback', '', '', 0, 1
