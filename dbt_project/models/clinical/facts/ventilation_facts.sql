{{ config(materialized='ephemeral') }}

-- Evidence of being on (1) or off (0) a ventilator, invasive or not. A ventilator setting means on, and
-- a cannula or mask means off. "No device" means nothing: nurses chart it for ventilated patients too.
with masks as (
    select encounter_key, event_minute, min(known_minute) as known_minute
    from {{ ref('charted_facts') }}
    where concept = 'oxygen_device' and value = 1
    group by encounter_key, event_minute
)

select
    signs.encounter_key,
    signs.event_minute,
    signs.known_minute,
    {{ exact("case
        when signs.concept = 'ventilation' then signs.value
        when signs.concept = 'oxygen_device' and signs.value = 1 then 0
        -- A tube that is charted together with a mask or a T-piece is off the ventilator.
        when signs.concept = 'oxygen_device' and signs.value = 3 and masks.known_minute <= signs.known_minute then 0
        else 1
    end") }} as value
from {{ ref('charted_facts') }} as signs
left join masks on signs.encounter_key = masks.encounter_key and signs.event_minute = masks.event_minute
where
    signs.concept in ('ventilation', 'peep', 'tidal_volume', 'oxygen_device')
    and (signs.concept = 'ventilation' or signs.value > 0)

union all

select encounter_key, event_minute, known_minute, value
from {{ ref('treatment_facts') }}
where concept = 'ventilation'
