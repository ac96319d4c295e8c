{{ config(enabled=adapter_enabled('registry')) }}

select
    patients.source,
    patients.stay_id,
    patients.stay_id as encounter_id,
    0 as start_minute,
    false as is_timed,
    cast(max(patients.date) as date) as admitted_at,
    max(case when cells.role = 'age' then cells.value end) as age_years,
    max(case when cells.role = 'sex' then cells.value_text end) as sex,
    'patients' as origin,
    2 as part
from {{ source('registry', 'patients') }} as patients
left join {{ ref('stg_registry__cells') }} as cells
    on
        patients.source = cells.source
        and patients.stay_id = cells.stay_id
        and cells.role in ('age', 'sex')
        and cells.rejection is null
group by patients.source, patients.stay_id
