{{ config(
    schema='main', alias='stored_derived_facts', materialized='sharded',
    meta={'sort_by': 'encounter_key, concept, event_minute'},
) }}

-- The facts that are not simply a stored observation. `only_clock` marks a row that holds on one clock alone.
with facts as (
    select encounter_key, concept, event_minute, known_minute, value, origin, row_id, only_clock
    from {{ ref('charted_facts') }}
    where not is_as_stored and concept not in {{ recomputed_concepts() }}

    union all

    select encounter_key, concept, event_minute, known_minute, value, origin, row_id, null
    from {{ ref('treatment_facts') }}
    where concept != 'ventilation'

    {% for model in ['charted_facts', 'treatment_facts'] %}
        union all

        select encounter_key, 'culture', event_minute, known_minute, value, origin, row_id, null
        from {{ ref(model) }}
        where concept = 'blood_culture'

        union all

        select encounter_key, 'vasopressor', event_minute, known_minute, {{ exact('1') }}, null, null, null
        from {{ ref(model) }}
        where concept in {{ vasopressors() }} and value > 0
    {% endfor %}

    {% for model in ['gcs_facts', 'oxygenation_facts'] %}
        union all

        select encounter_key, concept, event_minute, known_minute, value, origin, row_id, clock
        from {{ ref(model) }}
    {% endfor %}

    {% for model, concept, clock in [
        ('ventilation_facts', "'ventilation'", 'null'),
        ('temperature_facts', 'concept', 'only_clock'),
        ('urine_periods', "'urine_hours'", 'clock'),
        ('fluid_facts', 'concept', 'null'),
        ('implied_facts', 'concept', 'null'),
    ] %}
        union all

        select encounter_key, {{ concept }}, event_minute, known_minute, value, null, null, {{ clock }}
        from {{ ref(model) }}
    {% endfor %}
),

-- Only the inputs of SOFA are cited as evidence.
cited as (
    select
        encounter_key,
        concept,
        event_minute,
        known_minute,
        value,
        only_clock,
        {% for column in ['origin', 'row_id'] %}
            case when concept in {{ concepts_where("in_scores and kind != 'amount'") }} then {{ column }} end
                as {{ column }}{{ ',' if not loop.last }}
        {% endfor %}
    from facts
)

-- Volumes of one minute are added up, and a flag that several rows show is kept once. That halves the table.
select
    encounter_key,
    concept,
    event_minute,
    known_minute,
    {{ exact('case when concept in ' ~ concepts_where("kind = 'amount'") ~ ' then sum(value) else max(value) end') }}
        as value,
    only_clock,
    origin,
    row_id
from cited
where concept not in {{ concepts_where("kind = 'measurement'") }}
group by
    encounter_key, concept, event_minute, known_minute, only_clock, origin, row_id,
    case when concept not in {{ concepts_where("kind = 'amount'") }} then value end

union all

select encounter_key, concept, event_minute, known_minute, {{ exact('value') }}, only_clock, origin, row_id
from cited
where concept in {{ concepts_where("kind = 'measurement'") }}
