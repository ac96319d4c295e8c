select
    timelines.source,
    timelines.encounter_id,
    timelines.stay_id,
    periods.location_number,
    periods.setting,
    periods.care_unit,
    {{ on_every_clock('periods', ['start', 'end']) }},
    {{ time_on_calendar('timelines.admit_minute') }} as admitted_at
from {{ ref('unit_periods') }} as periods
inner join {{ ref('timelines') }} as timelines on {{ on_timeline('periods', 'start_minute') }}
order by periods.encounter_key, periods.location_number
