{{ config(enabled=adapter_enabled('eicu')) }}

select
    'eicu' as source,
    stay_id,
    encounter_id,
    start_minute,
    end_minute,
    -- "> 89" is one more than 89.
    {{ number_in('age') }} + case when age like '>%' then 1 else 0 end as age_years,
    gender as sex,
    care_unit,
    setting,
    'patient' as origin
from {{ ref('stg_eicu__patient') }}
