{{ config(materialized='view') }}

-- Everything about a stay, as values of concepts. `only_clock` marks a row that holds on one clock alone.
select stay_key, concept, event_minute, known_minute, value, origin, row_id, only_clock
from {{ ref('stay_observations') }}
where concept not in ('temperature', 'gcs', 'gcs_verbal', 'ventilation')

union all

select stay_key, concept, event_minute, known_minute, value, origin, row_id, null
from {{ ref('treatment_facts') }}
where concept != 'ventilation'

{% for model in ['stay_observations', 'treatment_facts'] %}
    union all

    select stay_key, 'culture', event_minute, known_minute, value, origin, row_id, null
    from {{ ref(model) }}
    where concept = 'blood_culture'

    union all

    select stay_key, 'vasopressor', event_minute, known_minute, {{ exact('1') }}, origin, row_id, null
    from {{ ref(model) }}
    where concept in {{ vasopressors() }} and value > 0
{% endfor %}

{% for model in ['gcs_facts', 'oxygenation_facts'] %}
    union all

    select stay_key, concept, event_minute, known_minute, value, origin, row_id, clock
    from {{ ref(model) }}
{% endfor %}

union all

select stay_key, 'ventilation', event_minute, known_minute, value, null, null, null
from {{ ref('ventilation_facts') }}

union all

select stay_key, concept, event_minute, known_minute, value, null, null, only_clock
from {{ ref('temperature_facts') }}

union all

select stay_key, concept, event_minute, known_minute, value, null, null, null
from {{ ref('fluid_facts') }}
