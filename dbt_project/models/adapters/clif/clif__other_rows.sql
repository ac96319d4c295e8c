{{ config(enabled=adapter_enabled('clif')) }}

with tests as (
    select tests.source, organisms.organism_id is not null as has_organism
    from {{ source('clif', 'microbiology_susceptibility') }} as tests
    left join (select distinct source, organism_id from {{ source('clif', 'microbiology_culture') }}) as organisms
        on tests.source = organisms.source and tests.organism_id = organisms.organism_id
)

{% for origin, status, reason, rows, condition in [
    ('patient', 'kept', 'gives age, sex or the time of death', source('clif', 'patient'), 'true'),
    (
        'hospitalization', 'repaired', 'names no known patient, so has no sex or date of death',
        ref('clif_admissions'), 'not has_patient and rejection is null'
    ),
    (
        'adt', 'unmapped', 'a trip to radiology or dialysis',
        source('clif', 'adt'), "lower(location_category) in ('radiology', 'dialysis')"
    ),
    (
        'respiratory_support', 'unmapped', 'holds no device or setting that a concept has', ref('clif_breathing'),
        clif_breathing_concepts() | join(' is null and ') ~ ' is null'
    ),
    ('medication_admin_continuous', 'kept', 'ends what another row began', ref('clif_infusions'), 'only_ends'),
    (
        'microbiology_culture', 'unmapped', 'a stain or a smear, not a culture',
        source('clif', 'microbiology_culture'), "lower(method_category) != 'culture'"
    ),
    ('microbiology_susceptibility', 'kept', 'tests a drug on an organism', 'tests', 'has_organism'),
    ('microbiology_susceptibility', 'rejected', 'belongs to no known organism', 'tests', 'not has_organism'),
] %}
    {{ count_rows(origin, status, reason, rows ~ ' where ' ~ condition) }}
    {{ 'union all' if not loop.last }}
{% endfor %}
