{{ config(enabled=sepsismart.adapter_enabled('hospital')) }}

select
    'hospital' as source,
    stay_id,
    visit_id as encounter_id,
    admitted_at as start_time,
    left_at as end_time,
    age as age_years,
    case upper(sex) when 'F' then 'female' when 'M' then 'male' end as sex,
    unit as care_unit,
    'icu_stays' as origin
from {{ sepsismart.extract('hospital', 'icu_stays') }}
