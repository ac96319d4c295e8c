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
from {{ ref('stay_observations') }}
where
    {{ in_shard() }}
    and concept in ('ventilation', 'peep', 'tidal_volume', 'oxygen_device')
    and (concept = 'ventilation' or value > 0)

union all

select stay_key, event_minute, known_minute, value
from {{ ref('treatment_facts') }}
where {{ in_shard() }} and concept = 'ventilation'
