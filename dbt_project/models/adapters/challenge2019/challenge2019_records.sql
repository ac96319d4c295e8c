{{ config(
    enabled=adapter_enabled('challenge2019'),
    materialized='table',
    post_hook='{{ sepsismart.refuse_broken_records(this) }}'
) }}

-- One row per file. What a file repeats on every row is read from its first, so no later row can change it.
with hours as (
    select * from {{ ref('stg_challenge2019__hours') }}
),

records as (
    select
        stay_id,
        min(hour) as first_hour,
        max(hour) as last_hour,
        count(*) as file_rows,
        count(distinct hour) as distinct_hours,
        max(label) = 1 as is_septic,
        min(case when label = 1 then hour end) as first_positive_hour
    from hours
    group by stay_id
)

select
    records.*,
    hours.site,
    hours.age_years,
    hours.gender,
    hours.is_medical_unit,
    hours.is_surgical_unit,
    hours.admit_hour
from records
left join hours on records.stay_id = hours.stay_id and records.first_hour = hours.hour
