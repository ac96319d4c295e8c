{{ config(enabled=adapter_enabled('mimic3')) }}

-- Only the ICUs are named, and the emergency room is no transfer.
select
    'mimic3' as source,
    encounter_id,
    start_minute,
    end_minute,
    case when care_unit is null then 'ward' end as setting,
    care_unit,
    'transfers' as origin,
    row_id,
    1 as part
from {{ ref('stg_mimic3__transfers') }}
where not is_discharge

union all

select 'mimic3', encounter_id, emergency_start_minute, emergency_end_minute, 'ed', null, 'admissions', null, 2
from {{ ref('stg_mimic3__admissions') }}
where emergency_start_minute is not null
