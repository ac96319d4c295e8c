-- The SAPS 3 admission score (Moreno 2005). The items that are a list of names are in saps3_points.csv.
with items as (
    select stay_key, 'history' as name, condition as value_text from {{ ref('stay_conditions') }}
    union
    select stay_key, 'admitted_from', admitted_from from {{ ref('admission_context') }}
    union
    select stay_key, name, value_text
    from {{ ref('core_attributes') }}
    where name in ('admission_reason', 'surgery_site', 'admission_infection')
),

-- Of the two reasons that take points away, only the graver (seizures) counts when both are present.
listed as (
    select
        items.stay_key,
        sum(case when points.name = 'admission_reason' and points.points < 0 then 0 else points.points end)
        + coalesce(max(case when points.name = 'admission_reason' and points.points < 0 then points.points end), 0)
            as points
    from items
    inner join {{ ref('saps3_points') }} as points on items.name = points.name and items.value_text = points.value_text
    group by items.stay_key
),

components as (
    select
        admissions.stay_key,
        case
            when admissions.age_years >= 80 then 18
            when admissions.age_years >= 75 then 15
            when admissions.age_years >= 70 then 13
            when admissions.age_years >= 60 then 9
            when admissions.age_years >= 40 then 5
            when admissions.age_years < 40 then 0
        end as age,
        -- The surgical status, and 3 for an unplanned admission: any that follows no scheduled surgery.
        case admissions.admission_type
            when 'unscheduled_surgery' then 6 + 3
            when 'medical' then 5 + 3
            when 'scheduled_surgery' then 0
        end as admission,
        cast(listed.points as integer) as listed_items,
        case
            when admissions.minutes_before_icu >= 28 * 1440 then 7
            when admissions.minutes_before_icu >= 14 * 1440 then 6
        end as time_before_icu,
        case when worst.had_vasopressor then 3 end as vasoactive_drugs,
        case
            when worst.gcs_min <= 4 then 15
            when worst.gcs_min <= 5 then 10
            when worst.gcs_min <= 6 then 7
            when worst.gcs_min <= 12 then 2
        end as gcs,
        case when worst.bilirubin_max >= 6 then 5 when worst.bilirubin_max >= 2 then 4 end as bilirubin,
        case when worst.temperature_max < 35 then 7 end as temperature,
        case
            when worst.creatinine_max >= 3.5 then 8
            when worst.creatinine_max >= 2 then 7
            when worst.creatinine_max >= 1.2 then 2
        end as creatinine,
        case when worst.heart_rate_max >= 160 then 7 when worst.heart_rate_max >= 120 then 5 end as heart_rate,
        case when worst.wbc_max >= 15 then 2 end as wbc,
        case when worst.ph_min <= 7.25 then 3 end as ph,
        case
            when worst.platelets_min < 20 then 13
            when worst.platelets_min < 50 then 8
            when worst.platelets_min < 100 then 5
        end as platelets,
        case when worst.sbp_min < 40 then 11 when worst.sbp_min < 70 then 8 when worst.sbp_min < 120 then 3 end as sbp,
        case
            when worst.ventilation_max = 1 and worst.pf_ratio_min < 100 then 11
            when worst.ventilation_max = 1 then 7
            when worst.pao2_min < 60 then 5
        end as oxygenation
    from {{ ref('admission_context') }} as admissions
    left join {{ ref('admission_values') }} as worst on admissions.stay_key = worst.stay_key
    left join listed on admissions.stay_key = listed.stay_key
)

select
    components.*,
    -- Everyone gets 16 points, so that no score is negative.
    16 + age + admission + {{ total_of([
        'listed_items', 'time_before_icu', 'vasoactive_drugs', 'gcs', 'bilirubin', 'temperature', 'creatinine',
        'heart_rate', 'wbc', 'ph', 'platelets', 'sbp', 'oxygenation'
    ]) }} as saps3
from components
