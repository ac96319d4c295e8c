{{ config(enabled=adapter_enabled('omop')) }}

{{ other_visits(ref('omop_visits'), 'visit_occurrence') }}

union all

{{ count_rows(
    'visit_occurrence', 'repaired', 'refers to a person who is missing, and is kept with no age or sex',
    ref('omop__encounters') ~ ' where part = 2'
) }}

union all

{{ count_rows(
    'condition_occurrence', 'unmapped', 'no ICD code',
    omop_facts('condition_occurrence', 0, 'codes.icd is null') ~ ' as conditions'
) }}

{% for table, reason in {
    'person': 'gives age and sex',
    'death': 'gives the time of death',
    'observation_period': 'tells how long a patient was followed',
    'care_site': 'names a unit',
    'specimen': 'tells what was cultured',
    'fact_relationship': 'links a culture to its specimen or a susceptibility',
    'concept': 'names a concept',
}.items() %}
    union all

    {{ count_rows(table, 'kept', reason, source('omop', table)) }}
{% endfor %}
