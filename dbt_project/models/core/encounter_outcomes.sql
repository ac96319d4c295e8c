{{ config(materialized='ephemeral') }}

-- One row per encounter with an outcome, on its own clock, from its own row and those of its stays.
with outcomes as (
    select
        stays.encounter_key,
        outcomes.died_hospital,
        stays.start_minute + outcomes.death_minute as death_minute,
        outcomes.death_precision_minutes
    from {{ ref('core_stays') }} as stays
    inner join {{ ref('core_outcomes') }} as outcomes on stays.stay_key = outcomes.stay_key

    union all

    select
        encounters.encounter_key,
        given.died_hospital,
        case when not {{ death_is_a_slip('given', 'encounters.admit_minute') }} then given.death_minute end,
        given.death_precision_minutes
    from {{ ref('all_outcomes') }} as given
    inner join {{ ref('core_encounters') }} as encounters
        on given.source = encounters.source and given.encounter_id = encounters.encounter_id
    where given.stay_id is null and given.rejection is null
)

select
    encounter_key,
    max(died_hospital) as died_hospital,
    min(death_minute) as death_minute,
    min_by(death_precision_minutes, death_minute) as death_precision_minutes
from outcomes
group by encounter_key
