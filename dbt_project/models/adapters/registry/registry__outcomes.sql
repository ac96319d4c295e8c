{{ config(enabled=adapter_enabled('registry')) }}

with stated as (
    select
        source,
        stay_id
        {%- for role in [
            'sepsis', 'died', 'died_hospital', 'died_icu', 'died_28d', 'died_30d', 'life_sustaining_treatment'
        ] %},
            max(case when role = '{{ role }}' then value end) = 1 as {{ role }}
        {%- endfor %}
        {%- for role in ['follow_up_day', 'discharge_day', 'antibiotic_days'] %},
            max(case when role = '{{ role }}' then value end) as {{ role }}
        {%- endfor %}
    from {{ ref('stg_registry__cells') }}
    where role is not null and rejection is null
    group by source, stay_id
),

-- Days count from time zero. One before it cannot be right, and is taken as unknown.
counted as (
    select
        patients.source,
        patients.stay_id,
        stated.died,
        stated.died_hospital,
        stated.died_icu,
        stated.died_28d,
        stated.died_30d,
        coalesce(stated.sepsis, case when settings.all_septic then true end) as sepsis,
        {% for day in ['follow_up_day', 'discharge_day'] %}
            case
                when stated.{{ day }} - settings.time_zero_day between 0 and 36500
                    then stated.{{ day }} - settings.time_zero_day
            end as {{ day }},
        {% endfor %}
        -- Lee 2024: a full course of antibiotics, and no life-sustaining treatment.
        stated.antibiotic_days > settings.survived_after_antibiotic_days
        and not stated.life_sustaining_treatment as left_recovered
    from {{ source('registry', 'patients') }} as patients
    inner join {{ source('registry', 'settings') }} as settings on patients.source = settings.source
    left join stated on patients.source = stated.source and patients.stay_id = stated.stay_id
),

timed as (
    select
        counted.*,
        coalesce(case when died_hospital then discharge_day end, case when died then follow_up_day end) as death_day,
        case when not died then follow_up_day end as alive_day
    from counted
)

select
    source,
    stay_id,
    died_icu,
    died_hospital,
    {% for days in [28, 30] %}
        case
            when died_{{ days }}d is not null then died_{{ days }}d
            when death_day is not null then death_day <= {{ days }}
            when alive_day >= {{ days }} or discharge_day > {{ days }} then false
            {% if days == 28 %}
                when not died_hospital and left_recovered and died is not true then false
            {% endif %}
        end as died_{{ days }}d,
    {% endfor %}
    round(death_day * 1440) as death_minute,
    round(alive_day * 1440) as followed_minute,
    sepsis as reported_sepsis,
    'patients' as origin,
    2 as part
from timed
