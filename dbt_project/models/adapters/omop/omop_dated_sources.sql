{{ config(enabled=adapter_enabled('omop'), materialized='table', meta={'increment': 'judgement'}) }}

-- Where most visit details end at midnight, the source has only their dates.
with details as (
    select source, time_zone, {{ omop_minute('visit_detail_end') }} as end_minute
    from {{ source('omop', 'visit_detail') }}
)

select source
from details
group by source
having 2 * count(case when {{ is_midnight('end_minute') }} then 1 end) > count(end_minute)
