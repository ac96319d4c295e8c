-- SOFA (Vincent 1996) for every row of sofa_inputs. An unmeasured component is NULL, and 0 in the total.
with components as (
    select
        clock,
        stay_key,
        hour,
        -- Ventilation gates only 3 and 4.
        case
            when pf_ratio_ventilated < 100 then 4
            when pf_ratio_ventilated < 200 then 3
            when pf_ratio < 300 then 2
            when pf_ratio < 400 then 1
            when pf_ratio is not null then 0
        end as respiration,
        case
            when platelets < 20 then 4
            when platelets < 50 then 3
            when platelets < 100 then 2
            when platelets < 150 then 1
            when platelets is not null then 0
        end as coagulation,
        case
            when bilirubin >= 12 then 4
            when bilirubin >= 6 then 3
            when bilirubin >= 2 then 2
            when bilirubin >= 1.2 then 1
            when bilirubin is not null then 0
        end as liver,
        -- A drug at an unknown dose earns the fewest points that it can.
        case
            when dopamine > 15 or epinephrine > 0.1 or norepinephrine > 0.1 or noted_cardiovascular = 4 then 4
            when dopamine > 5 or epinephrine > 0 or norepinephrine > 0 or noted_cardiovascular = 3 then 3
            when dopamine > 0 or dobutamine > 0 or noted_cardiovascular = 2 then 2
            when map < 70 then 1
            when map is not null then 0
        end as cardiovascular,
        case
            when gcs < 6 then 4
            when gcs < 10 then 3
            when gcs < 13 then 2
            when gcs < 15 then 1
            when gcs is not null then 0
        end as cns,
        case
            when creatinine >= 5 then 4
            when creatinine >= 3.5 then 3
            when creatinine >= 2 then 2
            when creatinine >= 1.2 then 1
            when creatinine is not null then 0
        end as renal_by_creatinine,
        case when daily_urine < 200 then 4 when daily_urine < 500 then 3 when daily_urine is not null then 0 end
            as renal_by_urine
    from {{ ref('sofa_inputs') }}
),

with_renal as (
    select components.*, greatest(renal_by_creatinine, renal_by_urine) as renal
    from components
)

select with_renal.*, {{ total_of(sofa_components()) }} as sofa
from with_renal
