{{ config(materialized=long_view()) }}

{% set horizon = 28 * 1440 %}
{# Each support, its feed, and how long before the end of the ICU's record it must have stopped to count as over. #}
{% set supports = [
    ('ventilator', 'ventilation', 60), ('vasopressor', 'infusions', 60), ('dialysis', 'renal_replacement', 2880),
] %}

-- What became of each stay: days free of organ support at day 28, readmission, and the highest dose of vasopressors.
with sources as (
    select
        source,
        -- Where nearly every admission has an ICU stay, the source has left the others out.
        avg(case when stay_count > 0 then 1 else 0 end) < 0.9 as has_other_admissions,
        max(admitted_at) as last_admitted_at
    from {{ stored('encounters') }}
    group by source
),

judged as (
    select
        stays.*,
        deaths.died_28d,
        deaths.died_icu,
        deaths.died_hospital,
        courses.minutes_away,
        courses.minutes_at_home,
        case
            when doses.highest > 0 then doses.highest
            when courses.vasopressor_from <= coalesce(stays.icu_discharge_minute, {{ horizon }}) then null
            when feeds.has_infusions then 0
        end as highest_dose,
        coalesce({{ without_hours('stays') }}, case
            when deaths.died_before_admission then 'the record puts death before the stay'
            when courses.last_icu_minute = 2147483647 then 'the patient is still in the ICU'
        end) as obstacle,
        coalesce(courses.icu_minutes, 0) / 1440e0 as icu_days,
        {% for support, feed, pause in supports %}
            case
                when feeds.has_{{ feed }}
                    then coalesce(courses.{{ support }}_to - courses.{{ support }}_from, 0) / 1440e0
            end as {{ support }}_days,
            case
                when not feeds.has_{{ feed }} then 'the hospital records no {{ feed | replace("_", " ") }}'
                {%- if support == 'dialysis' %}
                    when conditions.end_stage_renal_disease then 'the kidneys had already failed for good'
                {%- endif %}
                when
                    courses.last_icu_minute < {{ horizon }}
                    and courses.{{ support }}_to > courses.last_icu_minute - {{ pause }}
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
    from {{ stored('stays') }} as stays
    inner join {{ stored('stay_courses') }} as courses on stays.stay_key = courses.stay_key
    inner join {{ stored('label_mortality') }} as deaths on stays.stay_key = deaths.stay_key
    inner join {{ stored('stay_feeds') }} as feeds on stays.stay_key = feeds.stay_key
    inner join {{ stored('comorbidities') }} as conditions on stays.stay_key = conditions.stay_key
    inner join sources on stays.source = sources.source
    left join {{ stored('peak_doses') }} as doses on stays.stay_key = doses.stay_key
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
