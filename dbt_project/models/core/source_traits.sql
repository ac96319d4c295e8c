-- What holds of a source as a whole.
with stays as (
    select
        source,
        -- Every dated stay counts from 1970, in one zone.
        max(abs({{ minutes_to_calendar('start_minute') }})) = 0 and count(distinct time_zone) <= 1 as has_calendar,
        min(time_zone) as time_zone
    from {{ ref('core_stays') }}
    where problem is null
    group by source
),

encounters as (
    select encounters.source, min(stays.encounter_key is not null) as all_have_stays
    from {{ ref('core_encounters') }} as encounters
    left join {{ ref('core_stays') }} as stays on encounters.encounter_key = stays.encounter_key
    group by encounters.source
)

select
    encounters.source,
    encounters.all_have_stays,
    stays.has_calendar is true as has_calendar,
    case when stays.has_calendar then stays.time_zone end as time_zone
from encounters
left join stays on encounters.source = stays.source
