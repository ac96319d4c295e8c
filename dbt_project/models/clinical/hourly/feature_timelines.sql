{{ config(schema='main', alias='stored_feature_timelines') }}

{% set statics = [
    'age_years', 'is_male', 'hours_in_hospital_before_icu', 'earlier_icu_stays', 'is_elective', 'is_surgical',
    'in_surgical_unit',
] %}
{% set feeds = feed_names() %}

-- One row per stay, and one per encounter for the time before its first stay. Minutes count from `start_minute`.
with first_facts as (
    select facts.encounter_key, concepts.feed, min(facts.known_minute) as known_minute
    from {{ ref('encounter_facts') }} as facts
    inner join {{ ref('all_concepts') }} as concepts on facts.concept = concepts.concept
    -- A note can turn the flag `vasopressor` on in a hospital that records no infusions.
    where facts.concept in {{ concepts_where("feed is not null and window_level >= 0 and concept != 'vasopressor'") }}
    group by facts.encounter_key, concepts.feed
),

-- Where only some hospitals record a feed, the encounter's own first fact shows that this one does.
feed_starts as (
    select
        encounter_key
        {%- for feed in feeds %},
            min(case when feed = '{{ feed }}' then known_minute end) as {{ feed }}
        {%- endfor %}
    from (
        select encounter_key, feed, known_minute from first_facts
        union all
        select encounters.encounter_key, declared.feed, -1000000000
        from {{ ref('core_encounters') }} as encounters
        inner join {{ ref('meta_feeds') }} as declared on encounters.source = declared.source and declared.scope = 'all'
    ) as starts
    group by encounter_key
),

timelines as (
    select
        stays.stay_key as timeline_key,
        stays.stay_key,
        stays.encounter_key,
        stays.stay_id,
        spans.start_minute,
        spans.start_minute as from_minute,
        spans.first_hour,
        spans.last_hour
        {%- for feature in statics %},
            statics.{{ feature }}
        {%- endfor %}
    from {{ ref('core_stays') }} as stays
    inner join {{ ref('features_static') }} as statics on stays.stay_key = statics.stay_key
    left join {{ ref('stay_spans') }} as spans on stays.stay_key = spans.stay_key

    union all

    select
        -encounter_key, null, encounter_key, null, start_minute, -1000000000, null, null,
        age_years, cast(sex = 'male' as integer){{ ', null' * (statics | length - 2) }}
    from {{ ref('encounter_starts') }}
)

select
    timelines.timeline_key,
    timelines.stay_key,
    timelines.encounter_key,
    encounters.source,
    timelines.stay_id,
    encounters.encounter_id,
    timelines.start_minute,
    timelines.first_hour,
    timelines.last_hour,
    encounters.start_minute - timelines.start_minute as admit_minute,
    encounters.has_admit_minute,
    -- The part of the encounter, in minutes from its start, whose points belong to this timeline.
    cast(timelines.from_minute as bigint) - encounters.start_minute as from_hospital_minute,
    cast(coalesce(lead(timelines.from_minute) over (
        partition by timelines.encounter_key order by timelines.from_minute nulls first, timelines.stay_id
    ), 1000000000) as bigint) - encounters.start_minute as to_hospital_minute
    {%- for feature in statics %},
        timelines.{{ feature }}
    {%- endfor %}
    {#- Orders and cultures are recorded throughout a hospital. The other feeds are an ICU's own. #}
    {%- for feed in feeds %},
        {%- set since = 'feed_starts.' ~ feed ~ ' - timelines.start_minute' %}
        {%- if feed in ('medications', 'cultures') %}
            {{ since }} as {{ feed }}_from,
            2147483647 as {{ feed }}_to
        {%- else %}
            case when {{ since }} < 0 then 0 else {{ since }} end as {{ feed }}_from,
            60 * timelines.last_hour as {{ feed }}_to
        {%- endif %}
    {%- endfor %}
from timelines
inner join {{ ref('encounter_starts') }} as encounters on timelines.encounter_key = encounters.encounter_key
left join feed_starts on timelines.encounter_key = feed_starts.encounter_key
