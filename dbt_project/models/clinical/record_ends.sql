-- Each encounter's latest observation, and how many it has.
with encounters as (
    select
        encounter_key,
        source,
        max(zero_minute) as latest_start_minute,
        max_by(minutes_to_calendar, first_minute) as minutes_to_calendar
    from {{ ref('timelines') }}
    group by encounter_key, source
),

observed as (
    select encounters.encounter_key, max(observations.known_minute) as last_minute, count(*) as observations
    from encounters
    inner join {{ ref('core_observations') }} as observations on encounters.encounter_key = observations.encounter_key
    where observations.known_minute <= encounters.latest_start_minute + {{ var('longest_stay_days', 1000) }} * 1440
    group by encounters.encounter_key
)

select encounters.*, observed.last_minute, observed.observations
from encounters
left join observed on encounters.encounter_key = observed.encounter_key
