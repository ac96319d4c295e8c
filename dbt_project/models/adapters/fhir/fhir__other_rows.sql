{{ config(enabled=adapter_enabled('fhir')) }}

{% set lookups = {
    'Patient': 'gives age, sex and date of death',
    'Organization': 'names a hospital',
    'Location': 'names a unit',
    'Medication': 'names a drug',
    'Specimen': 'tells what was sampled, and when',
} %}
{% set read = ['Encounter', 'Observation', 'MedicationRequest', 'MedicationAdministration', 'Procedure', 'Condition'] %}

with facts as (
    {% for type in read %}
        select '{{ type }}' as resource_type {{ 'union all' if not loop.last }}
    {% endfor %}
),

counts as (
    select source, resource_type, sum(raw_rows) as raw_rows
    from (
        select source, resource_type, count(*) as raw_rows
        from {{ source('fhir', 'resources') }}
        where part = 1
        group by source, resource_type
        union all
        select source, resource_type, -1 from {{ ref('fhir_replaced') }}
        union all
        select source, origin, -1 from {{ ref('fhir__microbiology') }} where origin = 'DiagnosticReport'
    ) as changes
    where resource_type not in (select resource_type from facts)
    group by source, resource_type
)

select
    source,
    resource_type as origin,
    case resource_type
        {%- for type in lookups %}
            when '{{ type }}' then 'kept'
        {%- endfor %}
        else 'unmapped'
    end as status,
    case resource_type
        {%- for type, reason in lookups.items() %}
            when '{{ type }}' then '{{ reason }}'
        {%- endfor %}
        when 'DiagnosticReport' then 'no culture'
        else 'a type of resource that is not read'
    end as reason,
    raw_rows
from counts

union all

select source, resource_type, 'rejected', reason, count(*)
from {{ ref('fhir_replaced') }}
group by source, resource_type, reason

union all

select source, origin, 'rejected', {{ missing_medication() }}, count(*)
from {{ ref('fhir__intervals') }}
where part = 0
group by source, origin

union all

select conditions.source, 'Condition', 'unmapped', 'no ICD code', count(*)
from {{ fhir_resources('Condition') }} as conditions
left join {{ ref('fhir_codes') }} as codes on conditions.source = codes.source and conditions.codes = codes.codes
where (codes.vocabulary like 'icd%') is not true
group by conditions.source

union all

{{ count_rows(
    'Encounter', 'repaired', 'refers to a Patient that is missing, and is kept with no age or sex',
    ref('fhir_visits') ~ " where role = 'admission' and not has_patient"
) }}

union all

{{ other_visits(ref('fhir_visits'), 'Encounter') }}
