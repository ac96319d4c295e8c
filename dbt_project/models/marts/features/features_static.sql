-- What is known at ICU admission, or at a registry's time zero.
with attributes as (
    select
        stays.stay_key,
        attributes.name,
        attributes.value_text,
        -- The latest wins; the text only breaks ties.
        row_number() over (
            partition by stays.stay_key, attributes.name
            order by attributes.known_minute desc, attributes.value_text desc
        ) as recency
    from {{ ref('core_stays') }} as stays
    inner join {{ ref('core_attributes') }} as attributes
        on
            stays.encounter_key = attributes.encounter_key
            and coalesce(attributes.stay_key, stays.stay_key) = stays.stay_key
    where
        attributes.name in ('admission_urgency', 'admission_service')
        and attributes.known_minute <= stays.start_minute
        and attributes.value_text is not null
),

admission as (
    select
        stay_key,
        max(case when name = 'admission_urgency' then value_text end) as admission_urgency,
        max(case when name = 'admission_service' then value_text end) as admission_service
    from attributes
    where recency = 1
    group by stay_key
)

select
    stays.source,
    stays.stay_id,
    cast(stays.age_years as double) as age_years,
    cast(stays.sex = 'male' as integer) as is_male,
    case
        -- Adding 0 turns -0.0 into 0.
        when stays.hospital_admission_minute <= 0 then -cast(stays.hospital_admission_minute as double) / 60 + 0
    end as hours_in_hospital_before_icu,
    case when stays.is_timed then stays.stay_number - 1 end as earlier_icu_stays,
    cast(admission.admission_urgency = 'elective' as integer) as is_elective,
    cast(admission.admission_service != 'medical' as integer) as is_surgical,
    cast(units.is_surgical as integer) as in_surgical_unit,
    stays.stay_key
from {{ ref('stays') }} as stays
left join admission on stays.stay_key = admission.stay_key
left join {{ ref('care_units') }} as units on lower(trim(stays.care_unit)) = units.care_unit
