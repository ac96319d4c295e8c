-- SAPS II (Le Gall 1993), from the first day's worst values.
with chronic as (
    select
        stay_key,
        max(case condition
            when 'aids' then 17
            when 'hematologic_malignancy' then 10
            when 'metastatic_cancer' then 9
        end) as points
    from {{ ref('stay_conditions') }}
    group by stay_key
),

components as (
    select
        admissions.stay_key,
        case
            when admissions.age_years >= 80 then 18
            when admissions.age_years >= 75 then 16
            when admissions.age_years >= 70 then 15
            when admissions.age_years >= 60 then 12
            when admissions.age_years >= 40 then 7
            when admissions.age_years < 40 then 0
        end as age,
        case admissions.admission_type
            when 'unscheduled_surgery' then 8
            when 'medical' then 6
            when 'scheduled_surgery' then 0
        end as admission,
        chronic.points as chronic_disease,
        case
            when worst.heart_rate_min < 40 then 11
            when worst.heart_rate_max >= 160 then 7
            when worst.heart_rate_max >= 120 then 4
            when worst.heart_rate_min < 70 then 2
        end as heart_rate,
        case
            when worst.sbp_min < 70 then 13
            when worst.sbp_min < 100 then 5
            when worst.sbp_max >= 200 then 2
        end as sbp,
        case when worst.temperature_max >= 39 then 3 end as temperature,
        case
            when worst.pf_ratio_ventilated_min < 100 then 11
            when worst.pf_ratio_ventilated_min < 200 then 9
            when worst.pf_ratio_ventilated_min >= 200 then 6
        end as oxygenation,
        case when worst.daily_urine < 500 then 11 when worst.daily_urine < 1000 then 4 end as urine,
        case when worst.bun_max >= 84 then 10 when worst.bun_max >= 28 then 6 end as bun,
        case when worst.wbc_min < 1 then 12 when worst.wbc_max >= 20 then 3 end as wbc,
        case when worst.potassium_min < 3 or worst.potassium_max >= 5 then 3 end as potassium,
        case when worst.sodium_min < 125 then 5 when worst.sodium_max >= 145 then 1 end as sodium,
        case when worst.bicarbonate_min < 15 then 6 when worst.bicarbonate_min < 20 then 3 end as bicarbonate,
        case when worst.bilirubin_max >= 6 then 9 when worst.bilirubin_max >= 4 then 4 end as bilirubin,
        case
            when worst.gcs_min < 6 then 26
            when worst.gcs_min < 9 then 13
            when worst.gcs_min < 11 then 7
            when worst.gcs_min < 14 then 5
        end as gcs
    from {{ ref('admission_context') }} as admissions
    inner join {{ ref('first_day_values') }} as worst on admissions.stay_key = worst.stay_key and worst.clock = 'event'
    left join chronic on admissions.stay_key = chronic.stay_key
)

select
    components.*,
    -- What was not measured is taken as normal, as published. Age and admission type have no normal.
    age + admission + {{ total_of([
        'chronic_disease', 'heart_rate', 'sbp', 'temperature', 'oxygenation', 'urine', 'bun', 'wbc', 'potassium',
        'sodium', 'bicarbonate', 'bilirubin', 'gcs'
    ]) }} as sapsii
from components
