select spans.source
from {{ ref('stay_spans') }} as spans
left join (select stay_key, count(*) as hours from {{ ref('sofa_hourly') }} group by stay_key) as counted
    on spans.stay_key = counted.stay_key
where coalesce(counted.hours, 0) != spans.last_hour - spans.first_hour + 1
