-- One row per stay: how the patient came to the ICU, as the severity scores ask it.
with stays as (
    select
        stays.stay_key,
        stays.encounter_key,
        stays.start_minute,
        cast(floor(stays.age_years) as double) as age_years,
        -- The ICU's clock can run ahead of the admission office's.
        case
            when encounters.admit_minute is not null then greatest(stays.start_minute - encounters.admit_minute, 0)
        end as minutes_before_icu
    from {{ ref('core_stays') }} as stays
    inner join {{ ref('core_encounters') }} as encounters on stays.encounter_key = encounters.encounter_key
    where stays.is_timed and stays.problem is null
),

-- Few sources record operations, so a surgical service by the end of the first day stands for one.
stated as (
    select
        stays.stay_key,
        max(
            attributes.value_text in ('surgical', 'cardiothoracic_vascular', 'operating_room')
            and (
                attributes.stay_key is not null
                or coalesce(attributes.known_minute <= stays.start_minute + 1440, true)
            )
        ) as is_surgical,
        max(attributes.value_text = 'elective') as is_elective,
        min(case
            when attributes.name = 'admitted_from' and attributes.stay_key is not null then attributes.value_text
        end) as icu_from,
        min(case when attributes.name = 'admitted_from' then attributes.value_text end) as hospital_from
    from stays
    inner join {{ ref('core_attributes') }} as attributes
        on
            stays.encounter_key = attributes.encounter_key
            and coalesce(attributes.stay_key, stays.stay_key) = stays.stay_key
    where attributes.name in ('admission_service', 'admission_urgency', 'admitted_from')
    group by stays.stay_key
)

select
    stays.stay_key,
    stays.age_years,
    stays.minutes_before_icu,
    case
        when stated.is_surgical and stated.is_elective then 'scheduled_surgery'
        when stated.is_surgical then 'unscheduled_surgery'
        when stated.stay_key is not null then 'medical'
    end as admission_type,
    -- Where only the way into the hospital is known, it holds for a day.
    case
        when stated.icu_from is not null then stated.icu_from
        when stated.is_surgical and stated.is_elective then 'operating_room'
        when stays.minutes_before_icu > 1440 then 'ward'
        else stated.hospital_from
    end as admitted_from
from stays
left join stated on stays.stay_key = stated.stay_key
