-- What is known at ICU admission, or at a registry's time zero.
with admission as (
    select
        stays.stay_key,
        {% for name in ['admission_urgency', 'admission_service'] %}
            max_by(
                attributes.value_text,
                -- The latest wins; the text only breaks ties.
                case when attributes.name = '{{ name }}'
                    then cast(attributes.known_minute as bigint) * 256 + ascii(attributes.value_text)
                end
            ) as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
    from {{ ref('core_stays') }} as stays
    inner join {{ ref('core_attributes') }} as attributes
        on
            stays.encounter_key = attributes.encounter_key
            and coalesce(attributes.stay_key, stays.stay_key) = stays.stay_key
    where
        attributes.name in ('admission_urgency', 'admission_service')
        and attributes.known_minute <= stays.start_minute
    group by stays.stay_key
)

select
    stays.source,
    stays.stay_id,
    cast(stays.age_years as double) as age_years,
    cast(stays.sex = 'male' as integer) as is_male,
    case
        when stays.hospital_admission_minute <= 0 then -cast(stays.hospital_admission_minute as double) / 60 + 0
    end as hours_in_hospital_before_icu,
    case when stays.is_timed then stays.stay_number - 1 end as earlier_icu_stays,
    cast(admission.admission_urgency = 'elective' as integer) as is_elective,
    cast(admission.admission_service != 'medical' as integer) as is_surgical,
    units.is_surgical as in_surgical_unit,
    stays.stay_key
from {{ ref('stays') }} as stays
left join admission on stays.stay_key = admission.stay_key
left join {{ ref('care_units') }} as units on lower(trim(stays.care_unit)) = units.care_unit
