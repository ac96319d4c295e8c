{{ config(enabled=adapter_enabled('meds'), materialized='table', meta={'increment': 'judgement'}) }}

select
    codes.source,
    max(zones.time_zone) as time_zone,
    count(case when codes.role = 'death' then 1 end) > 0 as records_deaths
from {{ ref('meds_codes') }} as codes
inner join {{ source('meta', 'sources') }} as zones on codes.source = zones.source
group by codes.source
