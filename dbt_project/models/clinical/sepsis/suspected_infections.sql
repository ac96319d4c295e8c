-- One row per definition, timeline and time of suspicion: a culture and then an antibiotic, or an antibiotic
-- and then a culture, each within its window. Date-only rows pair by day. An antibiotic answers the first
-- culture in its window, as in the published cohorts, unless the definition pairs it with every one.
with antibiotics as (
    select
        starts.*,
        definitions.culture,
        definitions.pairs_with,
        definitions.hours_culture_to_antibiotic,
        definitions.hours_antibiotic_to_culture,
        definitions.suspicion_hours_from_admission
    from {{ ref('antibiotic_starts') }} as starts
    inner join {{ ref('all_sepsis_definitions') }} as definitions on starts.definition = definitions.definition
    inner join {{ ref('sepsis_timelines') }} as timelines on starts.timeline_key = timelines.timeline_key
    where {{ starts_in_timeline('starts') }}
),

pairs as (
    select
        antibiotics.definition,
        antibiotics.timeline_key,
        antibiotics.suspicion_hours_from_admission,
        antibiotics.start_minute as antibiotic_minute,
        cultures.event_minute as culture_minute,
        -- The earlier event. When one is timed within the other's day, its time is the better guess.
        case
            when cultures.event_minute between antibiotics.start_minute and antibiotics.latest_minute
                then cultures.event_minute
            when antibiotics.start_minute between cultures.event_minute and cultures.latest_minute
                then antibiotics.start_minute
            else least(antibiotics.start_minute, cultures.event_minute)
        end as suspicion_minute,
        greatest(antibiotics.confirmed_minute, cultures.latest_minute) as confirmed_minute,
        greatest(antibiotics.precision_minutes, cultures.precision_minutes) as precision_minutes,
        antibiotics.pairs_with = 'every' or 1 = rank() over (
            partition by
                antibiotics.definition, antibiotics.timeline_key, antibiotics.start_minute, antibiotics.latest_minute
            order by cultures.latest_minute
        ) as is_answered
    from antibiotics
    inner join {{ ref('culture_draws') }} as cultures on {{ culture_pairs_with('antibiotics', 'antibiotics') }}

    union all

    select
        definition,
        timeline_key,
        suspicion_hours_from_admission,
        start_minute,
        null,
        start_minute,
        confirmed_minute,
        precision_minutes,
        true
    from antibiotics
    where culture = 'none'
),

ranked as (
    select
        pairs.*,
        row_number() over (
            partition by definition, timeline_key, suspicion_minute
            order by confirmed_minute, antibiotic_minute, culture_minute, precision_minutes
        ) as choice
    from pairs
    where is_answered and coalesce(abs(suspicion_minute) <= 60 * suspicion_hours_from_admission, true)
)

select
    definition, timeline_key, suspicion_minute, antibiotic_minute, culture_minute, confirmed_minute, precision_minutes
from ranked
where choice = 1
