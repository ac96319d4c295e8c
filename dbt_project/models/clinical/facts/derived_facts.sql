{{ config(schema='main', alias='stored_derived_facts', materialized='sharded', meta={
    'sort_by': 'encounter_key', 'by_concept': true,
}) }}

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
kinds as (
    select
        concept,
        kind = 'amount' as is_amount,
        kind = 'measurement' as is_measurement,
        in_scores and kind != 'amount' as is_cited
    from {{ ref('all_concepts') }}
),

judged as (
    select
        facts.encounter_key,
        facts.concept,
        facts.event_minute,
        facts.known_minute,
        facts.value,
        facts.only_clock,
        case when kinds.is_cited then facts.origin end as origin,
        case when kinds.is_cited then facts.row_id end as row_id,
        kinds.is_amount is true as is_amount,
        kinds.is_measurement is true as is_measurement
    from facts
    left join kinds on facts.concept = kinds.concept
)

-- Volumes of one minute are added up, and a flag that several rows show is kept once. That halves the table.
select
    encounter_key,
    concept,
    event_minute,
    known_minute,
    {{ exact('sum(value)') }} as value,
    cast(null as string) as only_clock,
    cast(null as string) as origin,
    cast(null as bigint) as row_id
from judged
where is_amount
group by encounter_key, concept, event_minute, known_minute

union all

select distinct encounter_key, concept, event_minute, known_minute, {{ exact('value') }}, only_clock, origin, row_id
from judged
where not is_amount and not is_measurement

union all

select encounter_key, concept, event_minute, known_minute, {{ exact('value') }}, only_clock, origin, row_id
from judged
where is_measurement

union all

-- Most of a monitor's readings go into no other fact.
select
    readings.encounter_key,
    readings.concept,
    readings.event_minute,
    readings.known_minute,
    readings.value,
    readings.only_clock,
    case when kinds.is_cited then readings.origin end,
    case when kinds.is_cited then readings.row_id end
from {{ ref('monitor_facts') }} as readings
inner join kinds on readings.concept = kinds.concept
where not readings.is_input
