{{ config(materialized='ephemeral') }}

-- PaO2 over the latest FiO2 of the 4 hours before the gas. With no FiO2 there is no ratio: room air is
-- never assumed. Each clock gets its own row, since a setting entered late counts only in retrospect.
with gases as (
    select observations.*, clocks.clock
    from {{ ref('charted_facts') }} as observations
    cross join {{ both_clocks() }}
    where observations.concept = 'pao2'
),

support as (
    {{ breathing_support('fio2', valid_minutes=240) }}
),

paired as (
    select
        gases.encounter_key,
        gases.clock,
        gases.event_minute,
        gases.known_minute,
        gases.value as pao2,
        gases.origin,
        gases.row_id,
        {{ latest_support('fio2') }} as fio2,
        {{ latest_support('ventilation') }} as ventilation
    from gases
    inner join support on {{ with_support('gases') }}
    group by
        gases.encounter_key, gases.clock, gases.event_minute, gases.known_minute, gases.value, gases.origin,
        gases.row_id
)

{% for concept, condition in [('pf_ratio', 'true'), ('pf_ratio_ventilated', 'ventilation = 1')] %}
    select
        encounter_key,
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
