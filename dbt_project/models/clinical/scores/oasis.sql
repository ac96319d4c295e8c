-- The Oxford Acute Severity of Illness Score (Johnson 2013), from the first day's extremes.
-- The edges of the bands, and the order in which a low and a high value are tried, follow MIT-LCP/mimic-code.
with components as (
    select
        admissions.stay_key,
        case
            when admissions.age_years >= 90 then 7
            when admissions.age_years >= 78 then 9
            when admissions.age_years >= 54 then 6
            when admissions.age_years >= 24 then 3
            when admissions.age_years < 24 then 0
        end as age,
        case
            when admissions.admission_type = 'scheduled_surgery' then 0
            when admissions.admission_type is not null then 6
        end as admission,
        case
            when admissions.minutes_before_icu < 0.17 * 60 then 5
            when admissions.minutes_before_icu < 4.95 * 60 then 3
            when admissions.minutes_before_icu > 311.8 * 60 then 1
            when admissions.minutes_before_icu > 24 * 60 then 2
        end as time_before_icu,
        case when worst.gcs_min <= 7 then 10 when worst.gcs_min <= 13 then 4 when worst.gcs_min <= 14 then 3 end as gcs,
        case
            when worst.heart_rate_max > 125 then 6
            when worst.heart_rate_min < 33 then 4
            when worst.heart_rate_max >= 107 then 3
            when worst.heart_rate_max >= 89 then 1
        end as heart_rate,
        case
            when worst.map_min < 20.65 then 4
            when worst.map_min < 51 or worst.map_max > 143.44 then 3
            when worst.map_min < 61.33 then 2
        end as map,
        case
            when worst.resp_rate_min < 6 then 10
            when worst.resp_rate_max > 44 then 9
            when worst.resp_rate_max > 30 then 6
            when worst.resp_rate_max > 22 or worst.resp_rate_min < 13 then 1
        end as resp_rate,
        -- As published, moderate hypothermia scores more than severe.
        case
            when worst.temperature_max > 39.88 then 6
            when worst.temperature_min >= 33.22 and worst.temperature_min < 35.94 then 4
            when worst.temperature_max >= 33.22 and worst.temperature_max < 35.94 then 4
            when worst.temperature_min < 33.22 then 3
            when worst.temperature_min < 36.4 or worst.temperature_max > 36.88 then 2
        end as temperature,
        case
            when worst.daily_urine < 671 then 10
            when worst.daily_urine > 6896 then 8
            when worst.daily_urine < 1427 then 5
            when worst.daily_urine < 2544 then 1
        end as urine,
        case when worst.ventilation_max = 1 then 9 end as ventilation
    from {{ ref('admission_context') }} as admissions
    inner join {{ ref('first_day_values') }} as worst on admissions.stay_key = worst.stay_key and worst.clock = 'event'
)

select
    components.*,
    age + admission + {{ total_of([
        'time_before_icu', 'gcs', 'heart_rate', 'map', 'resp_rate', 'temperature', 'urine', 'ventilation'
    ]) }} as oasis
from components
