{{ config(materialized='view') }}

-- Everything about a stay, as values of concepts. `only_clock` marks a row that holds on one clock alone.
select stay_key, concept, event_minute, known_minute, value, origin, row_id, cast(null as string) as only_clock
from {{ ref('stay_observations') }}
where concept not in ('temperature', 'gcs', 'ventilation') and not (concept = 'gcs_verbal' and value = 0)

union all

select stay_key, concept, event_minute, known_minute, value, origin, row_id, null
from {{ ref('treatment_facts') }}
where concept != 'ventilation'

{% for model in ['stay_observations', 'treatment_facts'] %}
    union all

    select stay_key, 'culture', event_minute, known_minute, value, origin, row_id, null
    from {{ ref(model) }}
    where concept = 'blood_culture'
{% endfor %}

union all

select stay_key, concept, event_minute, known_minute, value, origin, row_id, null
from {{ ref('gcs_facts') }}

union all

select stay_key, concept, event_minute, known_minute, value, origin, row_id, clock
from {{ ref('oxygenation_facts') }}

union all

select stay_key, 'ventilation', event_minute, known_minute, value, null, null, null
from {{ ref('ventilation_facts') }}

{% for model in ['temperature_facts', 'fluid_facts'] %}
    union all

    select stay_key, concept, event_minute, known_minute, value, null, null, null
    from {{ ref(model) }}
{% endfor %}
