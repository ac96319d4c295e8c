{{ config(materialized='sharded') }}

-- Evidence of being on (1) or off (0) a ventilator, invasive or not. A ventilator setting means on, and
-- a cannula or mask means off. "No device" means nothing: nurses chart it for ventilated patients too.
select
    stay_key,
    event_minute,
    known_minute,
    {{ exact("case
        when concept = 'ventilation' then value
        when concept = 'oxygen_device' and value = 1 then 0
        else 1
    end") }} as value
from {{ ref('stay_observations') }} as signs
where
    {{ in_shard() }}
    and concept in ('ventilation', 'peep', 'tidal_volume', 'oxygen_device')
    and (concept = 'ventilation' or value > 0)
    -- A tube that is charted together with a mask or a T-piece is off the ventilator.
    and not exists (
        select 1 from {{ ref('stay_observations') }} as masks
        where
            {{ in_shard('masks.stay_key') }}
            and masks.concept = 'oxygen_device' and masks.value = 1
            and signs.concept = 'oxygen_device' and signs.value = 3
            and masks.stay_key = signs.stay_key
            and masks.event_minute = signs.event_minute
            and masks.known_minute <= signs.known_minute
    )

union all

select stay_key, event_minute, known_minute, value
from {{ ref('treatment_facts') }}
where {{ in_shard() }} and concept = 'ventilation'
