{{ config(materialized='sharded') }}

-- One row per clock, stay, concept and hour with a fact. On the `event` clock an hour holds what
-- happened in it; on the `known` clock, what became known in it. Only levels that become features
-- need a median and a last value.
{% for clock, condition, is_level in [
    ('known', "kind != 'amount'", true), ('known', "kind = 'amount'", false), ('event', 'in_scores', false),
] %}
    select
        '{{ clock }}' as clock,
        stay_key,
        concept,
        {{ hour_of(clock ~ '_minute') }} as hour,
        min(value) as value_min,
        max(value) as value_max,
        cast(sum(value) as decimal(18, 4)) as value_sum,
        cast(count(*) as integer) as value_count,
        {% if is_level %}
            {{ exact_median('value') }} as value_median,
            max(event_minute) as last_minute,
            -- Of two values at one minute the higher is last, so a new rate outranks the old one's stop.
            max_by(value, event_minute * 100000000000 + cast(value * 10000 as bigint)) as value_last
        {% else %}
            null as value_median,
            null as last_minute,
            null as value_last
        {% endif %}
    from {{ ref('facts') }}
    where
        {{ in_shard() }}
        and coalesce(only_clock, '{{ clock }}') = '{{ clock }}'
        and {{ clock }}_minute is not null
        and concept in {{ concepts_where(condition) }}
    group by stay_key, concept, {{ hour_of(clock ~ '_minute') }}
    {{ 'union all' if not loop.last }}
{% endfor %}
