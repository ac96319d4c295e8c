{% set longest_days = var('longest_stay_days', 1000) %}
{% set feeds = ['cultures', 'medications', 'infusions'] %}

-- What the definitions are applied to: each stay, and each whole admission under the negative of its key.
-- `start_minute` is on the encounter's clock, and the other minutes count from it.
with of_stays as (
    select
        stays.encounter_key,
        min(spans.start_minute) as start_minute,
        max(coalesce(stays.end_minute, spans.start_minute + 60 * spans.last_hour)) as end_minute,
        min(stays.is_timed) as is_timed,
        min(stays.age_years) as age_years
    from {{ ref('core_stays') }} as stays
    left join {{ ref('stay_spans') }} as spans on stays.stay_key = spans.stay_key
    group by stays.encounter_key
),

admissions as (
    select
        encounters.encounter_key,
        starts.start_minute,
        -- The emergency room may come before the admission, though not by a week.
        greatest(
            least(starts.start_minute, of_stays.start_minute, first_units.start_minute), starts.start_minute - 7 * 1440
        ) - starts.start_minute as arrival_minute,
        greatest(encounters.discharge_minute, open_records.end_minute, of_stays.end_minute) - starts.start_minute
            as last_minute,
        encounters.discharge_minute is null as is_open,
        outcomes.death_minute - starts.start_minute as death_minute,
        coalesce(encounters.age_years, of_stays.age_years) as age_years,
        coalesce(of_stays.is_timed, true) as is_timed
    from {{ ref('core_encounters') }} as encounters
    inner join {{ ref('encounter_starts') }} as starts on encounters.encounter_key = starts.encounter_key
    left join of_stays on encounters.encounter_key = of_stays.encounter_key
    left join {{ ref('open_records') }} as open_records on encounters.encounter_key = open_records.encounter_key
    left join {{ ref('encounter_outcomes') }} as outcomes on encounters.encounter_key = outcomes.encounter_key
    left join {{ ref('unit_periods') }} as first_units
        on encounters.encounter_key = first_units.encounter_key and first_units.location_number = 1
),

checked as (
    select
        admissions.*,
        case
            when not is_timed then null
            when start_minute is null then 'no admission time'
            when not is_open and last_minute < arrival_minute then 'ends before it starts'
            when last_minute > {{ longest_days }} * 1440 then 'longer than {{ longest_days }} days'
        end as problem
    from admissions
),

timelines as (
    select
        stays.stay_key as timeline_key,
        stays.encounter_key,
        'stay' as kind,
        stays.start_minute,
        0 as arrival_minute,
        stays.end_minute - stays.start_minute as end_minute,
        spans.last_hour,
        outcomes.death_minute,
        stays.age_years,
        stays.is_timed,
        stays.problem
    from {{ ref('core_stays') }} as stays
    inner join {{ ref('core_outcomes') }} as outcomes on stays.stay_key = outcomes.stay_key
    left join {{ ref('stay_spans') }} as spans on stays.stay_key = spans.stay_key

    union all

    select
        -encounter_key,
        encounter_key,
        'admission',
        start_minute,
        arrival_minute,
        case when not is_open then last_minute end,
        case when is_timed and problem is null then greatest(1, {{ hour_of('last_minute') }}) end,
        death_minute,
        age_years,
        is_timed,
        problem
    from checked
),

sites as (
    select
        source,
        site
        {%- for feed in feeds %},
            max(feed = '{{ feed }}' and is_recorded) as has_{{ feed }}
        {%- endfor %}
    from {{ ref('site_feeds') }}
    group by source, site
)

select
    timelines.*,
    coalesce(timelines.age_years < {{ var('adult_age', 18) | int }}, false) as is_child
    {%- for feed in feeds %},
        sites.has_{{ feed }}
    {%- endfor %}
from timelines
inner join {{ ref('core_encounters') }} as encounters on timelines.encounter_key = encounters.encounter_key
inner join sites on encounters.source = sites.source and encounters.site = sites.site
