{{ config(enabled=adapter_enabled('clif')) }}

-- CLIF has no stays, so they follow from the locations. Only an export names its own.
select
    source,
    stay_id,
    hospitalization_id as encounter_id,
    {{ minutes('min(in_dttm)') }} as start_minute,
    case when count(out_dttm) = count(*) then {{ minutes('max(out_dttm)') }} end as end_minute,
    min_by(location_name, in_dttm) as care_unit,
    min_by(location_category, in_dttm) as setting,
    {{ local_time(minutes('min(in_dttm)'), "coalesce(time_zone, 'UTC')") }} as admitted_at,
    time_zone,
    'adt' as origin,
    min(row_id) as row_id,
    2 as part
from {{ source('clif', 'adt') }}
where stay_id is not null
group by source, hospitalization_id, stay_id, time_zone
