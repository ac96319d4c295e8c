{{ config(enabled=sepsismart.adapter_enabled('hospital')) }}

select
    'hospital' as source,
    stay_id,
    visit_id as encounter_id,
    {{ to_minute('admitted_at') }} as start_minute,
    {{ to_minute('left_at') }} as end_minute,
    age as age_years,
    case upper(sex) when 'F' then 'female' when 'M' then 'male' end as sex,
    unit as care_unit,
    'icu_stays' as origin
from {{ sepsismart.extract('hospital', 'icu_stays') }}
