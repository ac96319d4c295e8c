{{ config(materialized='sharded', meta={'sort_by': 'concept, stay_key'}) }}

{% set clocks = ['known', 'event'] %}

-- One row per clock, stay and concept, over the first 24 hours and the concept's lookback.
with of_day as (
    select
        facts.stay_key,
        facts.concept
        {%- for clock in clocks %},
            case
                when coalesce(facts.only_clock, '{{ clock }}') = '{{ clock }}' and facts.{{ clock }}_minute <= 1440
                    then facts.value
            end as {{ clock }}_value
        {%- endfor %}
    from {{ ref('facts') }} as facts
    left join {{ ref('all_concepts') }} as concepts on facts.concept = concepts.concept
    where
        {{ in_shard('facts.stay_key') }}
        and least(facts.event_minute, facts.known_minute) <= 1440
        and coalesce(concepts.window_level, 0) >= 0
        and facts.event_minute >= -60 * coalesce(concepts.lookback_hours, 0)
),

summed as (
    select
        stay_key,
        concept
        {%- for clock in clocks %}{% for statistic in ['min', 'max', 'sum', 'count'] %},
            {{ statistic }}({{ clock }}_value) as {{ clock }}_{{ statistic }}
        {%- endfor %}{% endfor %}
    from of_day
    group by stay_key, concept
)

{% for clock in clocks %}
    select
        '{{ clock }}' as clock,
        stay_key,
        concept,
        {{ clock }}_min as value_min,
        {{ clock }}_max as value_max,
        cast({{ clock }}_sum as decimal(18, 4)) as value_sum,
        cast({{ clock }}_count as integer) as value_count
    from summed
    where {{ clock }}_count > 0
    {{ 'union all' if not loop.last }}
{% endfor %}
