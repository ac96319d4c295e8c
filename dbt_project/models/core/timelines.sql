{{ config(schema='main') }}

{% set earliest, latest = -2147483647, 2147483647 %}

-- An encounter's time, cut into periods that leave no gap and never overlap, so that each fact lies in exactly one.
-- A period belongs to the stay that it falls in, or else to the next stay, or else to the last.
with stays as (
    select
        stays.*,
        coalesce(end_minute, {{ latest - 1 }}) as last_minute,
        {{ minutes_to_calendar('start_minute') }} as minutes_to_calendar
    from {{ ref('core_stays') }} as stays
    where problem is null
),

admissions as (
    select
        source,
        encounter_id,
        time_zone,
        {{ minutes_to_calendar('admit_minute') }} as minutes_to_calendar
    from {{ ref('all_encounters') }}
    where admitted_at is not null and rejection is null
),

-- An undated encounter with no stay has its source's calendar.
calendars as (
    select source, time_zone from {{ ref('source_traits') }} where has_calendar
),

cuts as (
    select encounter_key, {{ earliest }} as first_minute from {{ ref('core_encounters') }}
    union distinct
    select encounter_key, start_minute from stays
    union distinct
    select encounter_key, last_minute + 1 from stays
),

candidates as (
    select
        cuts.encounter_key,
        cuts.first_minute,
        stays.stay_key,
        row_number() over (
            partition by cuts.encounter_key, cuts.first_minute
            order by
                -- Of stays that overlap, the patient has moved on to the later one.
                case when cuts.first_minute between stays.start_minute and stays.last_minute then stays.start_minute end
                desc nulls last,
                case when stays.start_minute > cuts.first_minute then stays.start_minute end asc nulls last,
                stays.last_minute desc,
                stays.stay_id asc
        ) as choice
    from cuts
    left join stays on cuts.encounter_key = stays.encounter_key
),

owners as (
    select
        candidates.*,
        lag(stay_key) over (partition by encounter_key order by first_minute) as earlier_stay_key
    from candidates
    where choice = 1
)

select
    encounters.encounter_key,
    owners.first_minute,
    coalesce(
        lead(owners.first_minute) over (partition by owners.encounter_key order by owners.first_minute) - 1,
        {{ latest }}
    ) as last_minute,
    encounters.source,
    encounters.encounter_id,
    stays.stay_id,
    coalesce(stays.start_minute, encounters.admit_minute) as zero_minute,
    encounters.admit_minute,
    coalesce(
        stays.minutes_to_calendar,
        admissions.minutes_to_calendar,
        case when calendars.source is not null and stays.stay_id is null then 0 end
    ) as minutes_to_calendar,
    coalesce(stays.time_zone, admissions.time_zone, calendars.time_zone, 'UTC') as time_zone
from owners
inner join {{ ref('core_encounters') }} as encounters on owners.encounter_key = encounters.encounter_key
left join stays on owners.stay_key = stays.stay_key
left join admissions on encounters.source = admissions.source and encounters.encounter_id = admissions.encounter_id
left join calendars on encounters.source = calendars.source
where owners.earlier_stay_key is null or owners.earlier_stay_key != owners.stay_key
