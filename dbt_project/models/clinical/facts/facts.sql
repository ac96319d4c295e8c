{{ config(materialized='sharded') }}

-- Everything about a stay, as values of concepts. `only_clock` marks a row that holds on one clock alone.
with recorded as (
    select stay_key, concept, event_minute, known_minute, value, origin, row_id
    from {{ ref('stay_observations') }}
    where
        {{ in_shard() }}
        and concept not in ('temperature', 'gcs', 'ventilation')
        and not (concept = 'gcs_verbal' and value = 0)

    union all

    select stay_key, concept, event_minute, known_minute, value, origin, row_id
    from {{ ref('treatment_facts') }}
    where {{ in_shard() }} and concept != 'ventilation'
)

select stay_key, concept, event_minute, known_minute, value, origin, row_id, cast(null as string) as only_clock
from recorded

union all

select stay_key, 'culture', event_minute, known_minute, value, origin, row_id, null
from recorded
where concept = 'blood_culture'

union all

select stay_key, concept, event_minute, known_minute, value, origin, row_id, null
from {{ ref('gcs_facts') }}
where {{ in_shard() }}

union all

select stay_key, concept, event_minute, known_minute, value, origin, row_id, clock
from {{ ref('oxygenation_facts') }}
where {{ in_shard() }}

union all

select stay_key, 'ventilation', event_minute, known_minute, value, null, null, null
from {{ ref('ventilation_facts') }}
where {{ in_shard() }}

{% for model in ['temperature_facts', 'fluid_facts'] %}
    union all

    select stay_key, concept, event_minute, known_minute, value, null, null, null
    from {{ ref(model) }}
    where {{ in_shard() }}
{% endfor %}
