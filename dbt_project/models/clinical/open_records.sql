{% set as_of = var('as_of', none) %}
{% do refuse_as_of_without_calendar(ref('timelines')) if as_of %}

-- Each encounter with no discharge, and the minute that its record runs to. Where its source has a calendar, that is
-- the time of the extract: `as_of`, or the source's latest observation. A record that was by then silent for a
-- week has lost its discharge, and ends at its own latest observation, as does one with no calendar.
with encounters as (
    select
        timelines.encounter_key,
        timelines.source,
        max(encounters.discharge_minute) is null as is_open,
        max(timelines.zero_minute) as latest_start_minute,
        max_by(timelines.minutes_to_calendar, timelines.first_minute) as minutes_to_calendar
    from {{ ref('timelines') }} as timelines
    inner join {{ ref('core_encounters') }} as encounters on timelines.encounter_key = encounters.encounter_key
    where timelines.source in (select source from {{ ref('core_encounters') }} where discharge_minute is null)
    group by timelines.encounter_key, timelines.source
),

observed as (
    select encounters.encounter_key, max(observations.known_minute) as last_minute
    from encounters
    inner join {{ ref('core_observations') }} as observations on encounters.encounter_key = observations.encounter_key
    where observations.known_minute <= encounters.latest_start_minute + {{ var('longest_stay_days', 1000) }} * 1440
    group by encounters.encounter_key
),

extracts as (
    select
        encounters.*,
        observed.last_minute,
        {% if as_of %}
            horizons.horizon as extract_minute
        {% else %}
            max(observed.last_minute + encounters.minutes_to_calendar) over (partition by encounters.source)
            - encounters.minutes_to_calendar as extract_minute
        {% endif %}
    from encounters
    {% if as_of %}
        inner join ({{ horizons() }}) as horizons on encounters.source = horizons.source
    {% endif %}
    left join observed on encounters.encounter_key = observed.encounter_key
)

select
    encounter_key,
    case
        when extract_minute <= greatest(last_minute, latest_start_minute) + 7 * 1440 then extract_minute
        else last_minute
    end as end_minute
from extracts
where is_open
