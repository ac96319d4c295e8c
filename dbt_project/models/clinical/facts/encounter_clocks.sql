{% set longest = var('longest_stay_days', 1000) | int * 1440 %}

-- One row per period of an encounter in which hours count from one `origin`: the latest ICU admission, or before that
-- the hospital admission. What runs is booked at the end of each such hour, from two days before admission to the
-- record's end.
with stays as (
    select
        encounter_key,
        start_minute,
        max(start_minute + 60 * greatest(last_hour, 24)) as end_minute
    from {{ ref('stay_spans') }}
    group by encounter_key, start_minute
),

of_stays as (
    select encounter_key, min(start_minute) as start_minute, max(end_minute) as end_minute
    from stays
    group by encounter_key
),

bounds as (
    select
        encounters.encounter_key,
        coalesce(encounters.admit_minute, 0) as origin,
        greatest(least(encounters.admit_minute, of_stays.start_minute), of_stays.start_minute - {{ longest }}) - 2940
            as first_minute,
        coalesce(encounters.discharge_minute, open_ends.end_minute) as record_end_minute,
        of_stays.end_minute as stays_end_minute
    from {{ ref('core_encounters') }} as encounters
    left join of_stays on encounters.encounter_key = of_stays.encounter_key
    left join {{ ref('open_records') }} as open_ends on encounters.encounter_key = open_ends.encounter_key
),

starts as (
    select encounter_key, origin, first_minute as from_minute, false as is_stay
    from bounds
    where first_minute is not null
    union all
    select encounter_key, start_minute, start_minute, true from stays
)

select
    starts.*,
    coalesce(
        lead(starts.from_minute) over (partition by starts.encounter_key order by starts.from_minute),
        greatest(
            bounds.stays_end_minute,
            starts.from_minute + 4380,
            case when bounds.record_end_minute <= starts.from_minute + {{ longest }} then bounds.record_end_minute end
        )
    ) as to_minute
from starts
inner join bounds on starts.encounter_key = bounds.encounter_key
