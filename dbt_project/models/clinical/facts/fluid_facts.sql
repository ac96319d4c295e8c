{{ config(materialized='ephemeral') }}

-- Fluids given, their total, boluses and the balance. The same volume counts under several concepts.
{% for concept, condition in [
    ('concept', 'true'),
    ("'fluid_in'", 'true'),
    ("'net_balance'", 'true'),
    ("'crystalloid_bolus'", "concept = 'crystalloid' and is_bolus"),
    ("'colloid_bolus'", "concept = 'colloid' and is_bolus"),
] %}
    select encounter_key, {{ concept }} as concept, event_minute, known_minute, value
    from {{ ref('fluids_given') }}
    where {{ condition }}

    union all
{% endfor %}

select encounter_key, 'net_balance', event_minute, greatest(event_minute, known_minute), -value
from {{ ref('charted_facts') }}
where concept in ('urine_output', 'other_output')
