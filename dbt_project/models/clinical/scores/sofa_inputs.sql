{{ config(materialized='sharded') }}

{% set worst = {
    'pf_ratio': 'min', 'pf_ratio_ventilated': 'min', 'platelets': 'min', 'bilirubin': 'max', 'map': 'min',
    'norepinephrine': 'max', 'epinephrine': 'max', 'dopamine': 'max', 'dobutamine': 'max',
    'noted_cardiovascular': 'max', 'gcs': 'min', 'creatinine': 'max',
} %}

-- The worst values that SOFA scores: of the 24 hours up to each hour, and of the first day (hour NULL).
-- Hourly scores start up to a day before the stay, so that organ failure present on admission shows as a rise.
with hourly as (
    select
        clock,
        stay_key,
        hour
        {%- for concept, extreme in worst.items() %},
            max(case when concept = '{{ concept }}' then value_{{ extreme }} end) as {{ concept }}
        {%- endfor %}
    from {{ ref('hourly_observations') }}
    where {{ in_shard() }} and concept in ('{{ worst | join("', '") }}')  -- noqa: LT05
    group by clock, stay_key, hour
),

first_facts as (
    select stay_key, min(hour) as hour from hourly where hour >= -47 group by stay_key
),

-- Of the empty hours before a stay's first fact, one is enough to rise from.
grid as (
    select
        clocks.clock,
        stays.stay_key,
        {{ each_integer('least(stays.first_hour, first_facts.hour) - 1', 'stays.last_hour') }} as hour
    from {{ ref('stay_spans') }} as stays
    left join first_facts on stays.stay_key = first_facts.stay_key
    cross join {{ both_clocks() }}
    where {{ in_shard('stays.stay_key') }}
),

windowed as (
    select
        grid.clock,
        grid.stay_key,
        grid.hour,
        {% for concept, extreme in worst.items() %}
            {{ extreme }}(hourly.{{ concept }}) over last_day as {{ concept }},
        {% endfor %}
        -- Daily urine thresholds need a day of observation.
        case when grid.hour >= 24 then {{ daily_urine('urine.volume', 'urine.hours', 'over last_day') }} end
            as daily_urine
    from grid
    left join hourly on grid.clock = hourly.clock and grid.stay_key = hourly.stay_key and grid.hour = hourly.hour
    left join {{ ref('urine_hours') }} as urine
        on grid.clock = urine.clock and grid.stay_key = urine.stay_key and grid.hour = urine.hour
    window last_day as (partition by grid.clock, grid.stay_key order by grid.hour rows 23 preceding)
)

select clock, stay_key, hour, {{ worst | join(', ') }}, daily_urine
from windowed
where hour >= case when clock = 'event' then -24 else 1 end

union all

select
    clock,
    stay_key,
    null as hour,
    {% for concept, extreme in worst.items() %}
        {{ concept }}_{{ extreme }},
    {% endfor %}
    daily_urine
from {{ ref('first_day_values') }}
where {{ in_shard() }}
