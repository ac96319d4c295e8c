{{ config(materialized='ephemeral') }}

-- Intervals as facts in time: one at the start, one for each hour that a treatment runs, and a zero when it stops.
-- No fact is known before the end that it depends on.
with hours as (
    select * from {{ ref('interval_hours') }} where kind = 'state' or (kind = 'event' and rate > 0)
),

running as (
    select hours.*, start_minute as event_minute, start_minute as due_minute
    from hours
    where start_minute > hour_start

    union all

    select hours.*, least(end_minute - 1, hour_end), least(end_minute, hour_end)
    from hours
    where least(end_minute - 1, hour_end) > greatest(start_minute, hour_start)
),

amounts as (
    select
        running.*,
        {{ amounts_in_context('encounter_key', 'event_minute') }}
    from running
    where concept in {{ concepts_where("feed = 'infusions' or concept = 'other_vasopressor'") }}
),

facts as (
    select
        encounter_key,
        concept,
        event_minute,
        greatest(due_minute, rate_known_minute) as known_minute,
        rate as value,
        origin,
        row_id
    from running
    where not is_amount_only

    union all

    select encounter_key, concept, event_minute, {{ amount_known_minute() }}, rate, origin, row_id
    from amounts
    where is_amount_only and {{ amount_shows_a_drip() }}

    union all

    -- Until a weight is entered, a dose per kilogram cannot be told.
    select
        encounter_key, concept, event_minute, greatest(due_minute, known_minute), {{ unknown_dose() }}, origin, row_id
    from running
    where rate > 0 and rate_known_minute > greatest(due_minute, known_minute)

    union all

    select encounter_key, concept, end_minute, greatest(end_minute, known_minute), 0, origin, row_id
    from {{ ref('usable_intervals') }}
    -- A one-minute row, such as an intubation, marks a moment and stops nothing.
    where
        kind = 'state'
        and end_minute > start_minute + case when concept = 'ventilation' then 1 else 0 end
)

select encounter_key, concept, event_minute, known_minute, {{ exact('value') }} as value, origin, row_id
from facts
