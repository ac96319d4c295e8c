{{ config(materialized='sharded') }}

-- One row per clock, stay and concept, over the first 24 hours and the concept's lookback.
{% for clock in ['known', 'event'] %}
    select
        '{{ clock }}' as clock,
        facts.stay_key,
        facts.concept,
        min(facts.value) as value_min,
        max(facts.value) as value_max,
        cast(sum(facts.value) as decimal(18, 4)) as value_sum,
        cast(count(*) as integer) as value_count
    from {{ ref('facts') }} as facts
    left join {{ ref('all_concepts') }} as concepts on facts.concept = concepts.concept
    where
        {{ in_shard('facts.stay_key') }}
        and coalesce(facts.only_clock, '{{ clock }}') = '{{ clock }}'
        and coalesce(concepts.window_level, 0) >= 0
        and facts.event_minute >= -60 * coalesce(concepts.lookback_hours, 0)
        and facts.{{ clock }}_minute <= 1440
    group by facts.stay_key, facts.concept
    {{ 'union all' if not loop.last }}
{% endfor %}
