{{ config(materialized='ephemeral') }}

-- A running infusion accrues by its rate, since its total is not known until it ends.
with given as (
    select
        encounter_key,
        concept,
        least(end_minute, hour_end) as event_minute,
        rate_known_minute as known_minute,
        cast(rate * (least(end_minute, hour_end) - greatest(start_minute, hour_start)) as double) / 60 as volume,
        rate as volume_in_an_hour
    from {{ ref('interval_hours') }}
    where kind = 'amount'

    union all

    -- A total, such as a theatre's, was given over a time that nobody recorded.
    select encounter_key, concept, end_minute, known_minute, volume, case when is_total then 0 else volume end
    from {{ ref('usable_intervals') }}
    where volume is not null and end_minute is not null
)

select
    encounter_key,
    concept,
    event_minute,
    greatest(event_minute, known_minute) as known_minute,
    {{ exact('volume') }} as value,
    -- A bolus is 250 mL of crystalloid or 100 mL of colloid, at once or at that rate an hour.
    volume_in_an_hour >= case concept when 'crystalloid' then 250 when 'colloid' then 100 end as is_bolus
from given
where volume > 0
