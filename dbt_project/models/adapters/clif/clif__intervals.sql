{{ config(enabled=adapter_enabled('clif'), materialized='table') }}

{% set name = "coalesce(replace(lower(med_category), '_', ' '), med_name)" %}

-- A drug is told by its category, which a site has reviewed, and by its name only where it has none.
select
    source,
    hospitalization_id as encounter_id,
    cast(null as string) as code,
    {{ name }} as name,
    start_minute,
    case when is_moment then start_minute else end_minute end as end_minute,
    {{ minutes('known_dttm') }} as known_minute,
    med_dose as rate,
    med_dose_unit as rate_unit,
    cast(null as double) as amount,
    cast(null as string) as amount_unit,
    coalesce(med_route_category, med_route_name, 'iv') as route,
    false as is_order,
    false as is_total,
    med_order_id as item,
    1 as precision_minutes,
    'medication_admin_continuous' as origin,
    row_id,
    case when says_nothing then 'an entry that tells nothing' end as rejection
from {{ ref('clif_infusions') }}
where not only_ends

union all

select
    source, hospitalization_id, null, {{ name }}, {{ minutes('admin_dttm') }}, {{ minutes('admin_dttm') }},
    {{ minutes('known_dttm') }}, null, null, med_dose, med_dose_unit,
    case lower(med_route_category)
        when 'iv' then 'iv push'
        when 'buccal_sublingual' then 'sublingual'
        when 'intrapleural' then 'irrigation'
        else coalesce(med_route_category, med_route_name)
    end,
    false, false, null, 1, 'medication_admin_intermittent', row_id,
    case
        when lower(mar_action_category) = 'not_given' or med_dose = 0 then 'a dose that was not given'
        when lower(mar_action_category) = 'other' and med_dose is null then 'an entry that tells nothing'
    end
from {{ source('clif', 'medication_admin_intermittent') }}

union all

select
    source, hospitalization_id, null, {{ name }}, {{ minutes('order_start_dttm') }}, {{ minutes('order_end_dttm') }},
    {{ minutes('coalesce(known_dttm, ordered_dttm)') }}, null, null, med_dose, med_dose_unit, med_route_name,
    true, false, null, precision_minutes, 'medication_orders', row_id,
    case
        when prn then 'an order only as needed'
        when lower(med_order_status_name) like 'cancel%' then 'an order that was cancelled'
    end
from {{ source('clif', 'medication_orders') }}

union all

select
    source, hospitalization_id, code, name, {{ minutes('start_dttm') }}, {{ minutes('end_dttm') }},
    {{ minutes('known_dttm') }}, rate, rate_unit, amount, amount_unit, route, is_order, is_total,
    cast(row_id as string), precision_minutes, 'sepsismart_intervals', row_id, null
from {{ source('clif', 'sepsismart_intervals') }}
