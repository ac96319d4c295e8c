{{ config(materialized='sharded', meta={'most_passes': 8}) }}

-- Intervals as facts in time: one for each hour that a treatment runs, and a zero when it stops.
-- No fact depends on an end that has not yet come.
with running as (
    select
        hours.*,
        greatest(start_minute, least(end_minute - 1, 60 * hour)) as event_minute
    from {{ ref('interval_hours') }} as hours
    where kind = 'state' or (kind = 'event' and rate > 0)
),

facts as (
    select
        stay_key,
        concept,
        event_minute,
        greatest(event_minute, rate_known_minute) as known_minute,
        rate as value,
        origin,
        row_id
    from running

    union all

    -- Until a weight is entered, a dose per kilogram cannot be told.
    select
        stay_key, concept, event_minute, greatest(event_minute, known_minute), {{ unknown_dose() }}, origin, row_id
    from running
    where rate > 0 and rate_known_minute > greatest(event_minute, known_minute)

    union all

    select stay_key, 'vasopressor', event_minute, greatest(event_minute, known_minute), 1, origin, row_id
    from running
    where rate > 0 and concept in ('norepinephrine', 'epinephrine', 'dopamine', 'phenylephrine', 'vasopressin')

    union all

    select stay_key, concept, end_minute, greatest(end_minute, known_minute), 0, origin, row_id
    from {{ ref('stay_intervals') }}
    -- A one-minute row, such as an intubation, marks a moment and stops nothing.
    where kind = 'state' and end_minute > start_minute + case when concept = 'ventilation' then 1 else 0 end
)

select stay_key, concept, event_minute, known_minute, {{ exact('value') }} as value, origin, row_id
from facts
