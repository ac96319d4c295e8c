-- The Logistic Organ Dysfunction System (Le Gall 1996), from the first day's worst values.
-- Where the paper leaves room, the edges of the bands follow MIT-LCP/mimic-code.
with components as (
    select
        stay_key,
        case
            when gcs_min <= 5 then 5
            when gcs_min <= 8 then 3
            when gcs_min <= 13 then 1
        end as neurologic,
        case
            when heart_rate_min < 30 or sbp_min < 40 then 5
            when sbp_min < 70 or sbp_max >= 270 then 3
            when heart_rate_max >= 140 or sbp_min < 90 or sbp_max >= 240 then 1
        end as cardiovascular,
        -- The paper's urea of 6, 10 and 20 mmol/L is a BUN of 17, 28 and 56 mg/dL.
        case
            when bun_max >= 56 or daily_urine < 500 then 5
            when bun_max >= 28 or creatinine_max >= 1.6 or daily_urine < 750 or daily_urine >= 10000 then 3
            when bun_max >= 17 or creatinine_max >= 1.2 then 1
        end as renal,
        case
            when pf_ratio_ventilated_min < 150 then 3
            when pf_ratio_ventilated_min >= 150 then 1
        end as pulmonary,
        case
            when wbc_min < 1 then 3
            when wbc_min < 2.5 or wbc_max >= 50 or platelets_min < 50 then 1
        end as hematologic,
        -- Prothrombin time 3 s over a standard, taken as 12 s.
        case when bilirubin_max >= 2 or pt_max > 15 then 1 end as hepatic
    from {{ ref('first_day_values') }}
    where clock = 'event'
)

select
    stay_key,
    {{ total_of(['neurologic', 'cardiovascular', 'renal', 'pulmonary', 'hematologic', 'hepatic']) }} as lods
from components
