{{ config(materialized=long_view()) }}

{% set horizon = 28 * 1440 %}
{# Each support, its feed, and how long before the end of the ICU's record it must have stopped to count as over. #}
{% set supports = [
    ('ventilator', 'ventilation', 60), ('vasopressor', 'infusions', 60), ('dialysis', 'renal_replacement', 2880),
] %}
{% set facts, timelines = stored('encounter_facts'), stored('feature_timelines') %}
{% set changes_of_dose %}
    select timelines.timeline_key, doses.event_minute - timelines.start_minute as minute
    from {{ facts }} as doses
    inner join {{ timelines }} as timelines on doses.encounter_key = timelines.encounter_key
    inner join stays on timelines.timeline_key = stays.stay_key
    where
        doses.concept in {{ vasopressors() }}
        and doses.event_minute - timelines.start_minute
        between 0 and least(stays.icu_discharge_minute, 60 * timelines.last_hour)
{% endset %}

-- What became of each stay: days free of organ support at day 28, readmission, and the highest dose of vasopressors.
with stays as (
    select stays.*, timelines.encounter_key, timelines.start_minute
    from {{ stored('stays') }} as stays
    inner join {{ timelines }} as timelines on stays.stay_key = timelines.timeline_key
),

admissions as (
    select encounters.*, timelines.encounter_key, timelines.start_minute
    from {{ stored('encounters') }} as encounters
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
        {%- for support, _, _ in supports %},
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
),

-- Where nearly every admission has an ICU stay, the source has left the others out.
sources as (
    select
        source,
        avg(case when stay_count > 0 then 1 else 0 end) < 0.9 as has_other_admissions,
        max(admitted_at) as last_admitted_at
    from admissions
    group by source
),

doses as (
    select timeline_key as stay_key, max(norepinephrine_equivalent) as highest
    from ({{ scores_of(['norepinephrine_equivalent'], changes_of_dose, clock='event') }}) as at_changes
    group by timeline_key
),

judged as (
    select
        stays.*,
        deaths.died_28d,
        deaths.died_icu,
        deaths.died_hospital,
        in_icu.minutes_away,
        readmissions.minutes_at_home,
        case
            when doses.highest > 0 then doses.highest
            when supported.vasopressor_from <= coalesce(stays.icu_discharge_minute, {{ horizon }}) then null
            when feeds.has_infusions then 0
        end as highest_dose,
        coalesce({{ without_hours('stays') }}, case
            when deaths.died_before_admission then 'the record puts death before the stay'
            when in_icu.last_minute = 2147483647 then 'the patient is still in the ICU'
        end) as obstacle,
        coalesce(in_icu.minutes, 0) / 1440e0 as icu_days,
        {% for support, feed, pause in supports %}
            case
                when feeds.has_{{ feed }}
                    then coalesce(supported.{{ support }}_to - supported.{{ support }}_from, 0) / 1440e0
            end as {{ support }}_days,
            case
                when not feeds.has_{{ feed }} then 'the hospital records no {{ feed | replace("_", " ") }}'
                {%- if support == 'dialysis' %}
                    when conditions.end_stage_renal_disease then 'the kidneys had already failed for good'
                {%- endif %}
                when
                    in_icu.last_minute < {{ horizon }}
                    and supported.{{ support }}_to > in_icu.last_minute - {{ pause }}
                    then 'the record of the {{ support }} ends before it is seen to stop'
            end as {{ support }}_doubt,
        {% endfor %}
        case
            when deaths.died_hospital or stays.hospital_discharge_minute is null then 'no discharge alive'
            when stays.admitted_at is null then 'the source has no calendar'
            when not sources.has_other_admissions then 'the source holds only admissions with an ICU stay'
            when
                {{ minutes('sources.last_admitted_at') }} - {{ minutes('stays.admitted_at') }}
                < stays.hospital_discharge_minute + 30 * 1440
                then 'the source ends within 30 days of discharge'
        end as readmission_doubt
    from stays
    inner join {{ stored('label_mortality') }} as deaths on stays.stay_key = deaths.stay_key
    inner join {{ stored('stay_feeds') }} as feeds on stays.stay_key = feeds.stay_key
    inner join {{ stored('comorbidities') }} as conditions on stays.stay_key = conditions.stay_key
    inner join sources on stays.source = sources.source
    left join in_icu on stays.stay_key = in_icu.stay_key
    left join supported on stays.stay_key = supported.stay_key
    left join readmissions on stays.stay_key = readmissions.stay_key
    left join doses on stays.stay_key = doses.stay_key
)

-- Death by day 28 leaves no free days, whenever the support stopped.
select
    source,
    encounter_id,
    stay_id,
    {% for support in ['ventilator', 'vasopressor', 'dialysis', 'icu'] %}
        case
            when obstacle is not null {{ 'or ' ~ support ~ '_days is null' }} then null
            when died_28d then 0
            when not died_28d {{ 'and ' ~ support ~ '_doubt is null' if support != 'icu' }}
                then round(28 - {{ support }}_days, 1)
        end as {{ support }}_free_days,
        case when obstacle is null then round({{ support }}_days, 1) end as {{ support }}_days,
    {% endfor %}
    coalesce(obstacle, nullif(concat_ws(
        '; ',
        case when died_28d is null then 'not followed to day 28' end
        {%- for support, _, _ in supports %},
            case when died_28d is not true or {{ support }}_days is null then {{ support }}_doubt end
        {%- endfor %}
    ), '')) as free_days_reason,
    case
        when minutes_away is not null then true
        when obstacle is null and died_icu is not true and hospital_discharge_minute is not null then false
    end as returned_to_icu,
    cast(minutes_away as double) / 60 as hours_to_icu_return,
    case when minutes_at_home <= 30 * 1440 then true when readmission_doubt is null then false end as readmitted_30d,
    cast(minutes_at_home as double) / 1440 as days_to_readmission,
    case when coalesce(minutes_at_home > 30 * 1440, true) then readmission_doubt end as readmission_reason,
    case when {{ without_hours('judged') }} is null then highest_dose end as norepinephrine_equivalent_max,
    stay_key
from judged
