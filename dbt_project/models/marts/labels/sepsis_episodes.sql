with episodes as (
    select * from {{ ref('clinical_episodes') }}
),

-- Organ failure is timed at the end of its hour, so a unit holds the hour after it if no other does.
-- An onset before the record of the admission begins belongs to its first unit, unless that is an ICU.
places as (
    select
        episodes.encounter_key,
        episodes.definition,
        episodes.onset_minute,
        max(periods.location_number) as location_number
    from episodes
    inner join {{ ref('core_encounters') }} as encounters on episodes.encounter_key = encounters.encounter_key
    inner join {{ ref('unit_periods') }} as periods on episodes.encounter_key = periods.encounter_key
    where
        coalesce(episodes.onset_minute < periods.end_minute + 60, true)
        and (
            episodes.onset_minute >= periods.start_minute
            or (
                periods.location_number = 1
                and periods.setting != 'icu'
                and periods.start_minute <= encounters.admit_minute + 60
            )
        )
    group by episodes.encounter_key, episodes.definition, episodes.onset_minute
)

select
    timelines.source,
    timelines.encounter_id,
    timelines.stay_id,
    encounters.patient_id,
    encounters.site,
    episodes.definition,
    cast(row_number() over (
        partition by episodes.encounter_key, episodes.definition order by episodes.onset_minute
    ) as integer) as episode_number,
    periods.setting,
    periods.care_unit,
    {{ onset_setting('episodes.onset_minute - coalesce(midnights.minute, timelines.admit_minute)') }} as onset_setting,
    episodes.sofa,
    episodes.baseline_sofa,
    episodes.organs,
    episodes.has_shock,
    outcomes.died_hospital,
    episodes.precision_minutes,
    {{ on_every_clock('episodes', ['onset', 'suspicion', 'organ_failure', 'shock', 'confirmed']) }}
from episodes
inner join {{ ref('timelines') }} as timelines on {{ on_timeline('episodes', 'onset_minute') }}
inner join {{ ref('core_encounters') }} as encounters on episodes.encounter_key = encounters.encounter_key
left join {{ ref('encounter_outcomes') }} as outcomes on episodes.encounter_key = outcomes.encounter_key
left join ({{ ase_midnights() }}) as midnights
    on episodes.encounter_key = midnights.encounter_key and episodes.definition = midnights.definition
left join places
    on
        episodes.encounter_key = places.encounter_key
        and episodes.definition = places.definition
        and episodes.onset_minute = places.onset_minute
left join {{ ref('unit_periods') }} as periods
    on places.encounter_key = periods.encounter_key and places.location_number = periods.location_number
order by episodes.encounter_key, episodes.definition, episodes.onset_minute
