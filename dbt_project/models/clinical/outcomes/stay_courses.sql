{{ config(schema='main') }}

{% set horizon = 28 * 1440 %}
{% set supports = ['ventilator', 'vasopressor', 'dialysis'] %}
{% set facts, timelines = ref('encounter_facts'), ref('feature_timelines') %}

-- The time in the ICU, the organ support and the next admission that followed each stay's start.
with stays as (
    select stays.*, timelines.encounter_key, timelines.start_minute
    from {{ ref('stays') }} as stays
    inner join {{ timelines }} as timelines on stays.stay_key = timelines.timeline_key
),

admissions as (
    select encounters.*, timelines.encounter_key, timelines.start_minute
    from {{ ref('encounters') }} as encounters
    inner join {{ timelines }} as timelines
        on
            encounters.source = timelines.source
            and encounters.encounter_id = timelines.encounter_id
            and timelines.timeline_key < 0
),

-- A stay's own admission and, on a calendar, the patient's later ones. `shift` puts their minutes on the stay's clock.
courses as (
    select stay_key, encounter_key, -start_minute as shift, cast(null as integer) as readmission_minute
    from stays

    union all

    select
        stays.stay_key,
        later.encounter_key,
        {{ minutes('later.admitted_at') }} - {{ minutes('stays.admitted_at') }} - later.start_minute,
        {{ minutes('later.admitted_at') }} - {{ minutes('stays.admitted_at') }}
    from stays
    inner join admissions as later on stays.source = later.source and stays.patient_id = later.patient_id
    where later.admitted_at > stays.admitted_at and later.encounter_key != stays.encounter_key
),

icu_periods as (
    select
        courses.stay_key,
        courses.readmission_minute is null as is_same_admission,
        others.start_minute + courses.shift as from_minute,
        others.start_minute + courses.shift + others.icu_discharge_minute as to_minute,
        max(others.start_minute + courses.shift + others.icu_discharge_minute) over (
            partition by courses.stay_key order by others.start_minute + courses.shift, others.stay_key
            rows between unbounded preceding and 1 preceding
        ) as earlier_to_minute
    from courses
    inner join stays as others on courses.encounter_key = others.encounter_key
    where others.setting = 'icu' and others.problem is null and others.start_minute + courses.shift >= 0
),

in_icu as (
    select
        stay_key,
        sum(greatest(0, least(to_minute, {{ horizon }}) - greatest(from_minute, earlier_to_minute))) as minutes,
        max(case when from_minute < {{ horizon }} then coalesce(to_minute, 2147483647) end) as last_minute,
        -- A move from one ICU straight to another is no return.
        min_by(
            from_minute - earlier_to_minute,
            case when is_same_admission and from_minute > earlier_to_minute + 60 then from_minute end
        ) as minutes_away
    from icu_periods
    group by stay_key
),

signs as (
    select 'ventilator' as support, encounter_key, event_minute from ({{ invasive_ventilation(facts) }}) as invasive
    union all
    select case when concept = 'rrt' then 'dialysis' else concept end, encounter_key, event_minute
    from {{ facts }}
    where concept in ('vasopressor', 'rrt') and value > 0
),

-- A support lasts from its first sign to its last, so the days between two courses of it are not free.
supported as (
    select
        courses.stay_key
        {%- for support in supports %},
            min(case when signs.support = '{{ support }}' then signs.event_minute + courses.shift end)
                as {{ support }}_from,
            max(case when signs.support = '{{ support }}' then signs.event_minute + courses.shift end)
                as {{ support }}_to
        {%- endfor %}
    from courses
    inner join signs on courses.encounter_key = signs.encounter_key
    where signs.event_minute + courses.shift between 0 and {{ horizon }}
    group by courses.stay_key
),

readmissions as (
    select courses.stay_key, min(courses.readmission_minute - stays.hospital_discharge_minute) as minutes_at_home
    from courses
    inner join stays on courses.stay_key = stays.stay_key
    where courses.readmission_minute > stays.hospital_discharge_minute
    group by courses.stay_key
)

select
    stays.source,
    stays.stay_key,
    in_icu.minutes as icu_minutes,
    in_icu.last_minute as last_icu_minute,
    in_icu.minutes_away,
    {% for support in supports %}
        supported.{{ support }}_from,
        supported.{{ support }}_to,
    {% endfor %}
    readmissions.minutes_at_home
from stays
left join in_icu on stays.stay_key = in_icu.stay_key
left join supported on stays.stay_key = supported.stay_key
left join readmissions on stays.stay_key = readmissions.stay_key
