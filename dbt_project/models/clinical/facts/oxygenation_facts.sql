{{ config(materialized='sharded') }}

-- PaO2 over the latest FiO2 of the 4 hours before the gas. With no FiO2 there is no ratio: room air is
-- never assumed. Each clock gets its own row, since a setting entered late counts only in retrospect.
with gases as (
    select observations.*, clocks.clock
    from {{ ref('stay_observations') }} as observations
    cross join {{ both_clocks() }}
    where {{ in_shard() }} and observations.concept = 'pao2'
),

settings as (
    select stay_key, concept, event_minute, known_minute, value, 240 as valid_minutes
    from {{ ref('stay_observations') }}
    where {{ in_shard() }} and concept = 'fio2'
    union all
    select stay_key, 'ventilation', event_minute, known_minute, value, 480
    from {{ ref('ventilation_facts') }}
    where {{ in_shard() }}
),

-- Joining on 8-hour blocks keeps the cost in step with the length of the stay.
blocks as (
    select
        settings.*,
        {{ each_integer(
            'cast(floor(event_minute / 480.0) as integer)',
            'cast(floor((event_minute + valid_minutes) / 480.0) as integer)'
        ) }} as block
    from settings
),

paired as (
    select
        gases.stay_key,
        gases.clock,
        gases.event_minute,
        gases.known_minute,
        gases.value as pao2,
        gases.origin,
        gases.row_id,
        {% for concept in ['fio2', 'ventilation'] %}
            max_by(
                blocks.value,
                case
                    when blocks.concept = '{{ concept }}' then cast(blocks.event_minute as bigint) * 1000 + blocks.value
                end
            ) as {{ concept }}{{ ',' if not loop.last }}
        {% endfor %}
    from gases
    inner join blocks
        on
            gases.stay_key = blocks.stay_key
            and cast(floor(gases.event_minute / 480.0) as integer) = blocks.block
            and gases.event_minute between blocks.event_minute and blocks.event_minute + blocks.valid_minutes
            and (gases.clock = 'event' or blocks.known_minute <= gases.known_minute)
    group by
        gases.stay_key, gases.clock, gases.event_minute, gases.known_minute, gases.value, gases.origin, gases.row_id
)

{% for concept, condition in [('pf_ratio', 'true'), ('pf_ratio_ventilated', 'ventilation = 1')] %}
    select
        stay_key,
        '{{ concept }}' as concept,
        clock,
        event_minute,
        known_minute,
        {{ exact('cast(100 * pao2 as double) / cast(fio2 as double)') }} as value,
        origin,
        row_id
    from paired
    where fio2 is not null and {{ condition }}
    {{ 'union all' if not loop.last }}
{% endfor %}
