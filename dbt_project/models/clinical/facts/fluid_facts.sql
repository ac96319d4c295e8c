-- Fluids given, their total, boluses and the balance. A running infusion accrues by its rate, since
-- its total is not known until it ends.
with given as (
    select
        stay_key,
        concept,
        least(end_minute, 60 * hour) as event_minute,
        rate_known_minute as known_minute,
        rate * (least(end_minute, 60 * hour) - greatest(start_minute, 60 * (hour - 1))) / 60 as volume,
        rate as volume_in_an_hour
    from {{ ref('interval_hours') }}
    where kind = 'amount'

    union all

    select stay_key, concept, end_minute, known_minute, volume, volume
    from {{ ref('stay_intervals') }}
    where volume is not null and end_minute is not null
),

-- The same volume counts under several concepts. A bolus is 250 mL of crystalloid or 100 mL of
-- colloid, at once or at that rate an hour.
facts as (
    {% for concept, condition in [
        ('concept', 'true'),
        ("'fluid_in'", 'true'),
        ("'net_balance'", 'true'),
        ("'crystalloid_bolus'", "concept = 'crystalloid' and volume_in_an_hour >= 250"),
        ("'colloid_bolus'", "concept = 'colloid' and volume_in_an_hour >= 100"),
    ] %}
        select stay_key, {{ concept }} as concept, event_minute, known_minute, volume
        from given
        where volume > 0 and {{ condition }}

        union all
    {% endfor %}

    select stay_key, 'net_balance', event_minute, known_minute, -value
    from {{ ref('stay_observations') }}
    where concept in ('urine_output', 'other_output')
)

select
    stay_key,
    concept,
    event_minute,
    greatest(event_minute, known_minute) as known_minute,
    {{ exact('volume') }} as value
from facts
