{{ config(enabled=adapter_enabled('clif')) }}

-- A trip to radiology or dialysis is no location: the patient comes back, and an ICU stay goes on.
select
    source,
    hospitalization_id as encounter_id,
    {{ minutes('in_dttm') }} as start_minute,
    {{ minutes('out_dttm') }} as end_minute,
    case
        when lower(location_category) in ('l&d', 'hospice', 'psych', 'rehab', 'other') then 'ward'
        else lower(location_category)
    end as setting,
    coalesce(location_name, replace(lower(location_type), '_', ' ')) as care_unit,
    {{ local_time(minutes('in_dttm'), "coalesce(time_zone, 'UTC')") }} as admitted_at,
    time_zone,
    'adt' as origin,
    row_id
from {{ source('clif', 'adt') }}
where coalesce(lower(location_category), '') not in ('radiology', 'dialysis')
