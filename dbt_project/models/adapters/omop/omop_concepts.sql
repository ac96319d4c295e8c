{{ config(enabled=adapter_enabled('omop'), materialized='table') }}

-- The vocabulary is optional, and has millions of rows. Only those in use are kept.
with used as (
    {% for table, (name, _) in omop_fact_tables().items() %}
        {% for column in [name ~ '_concept_id', name ~ '_source_concept_id']
            + (['value_as_concept_id', 'unit_concept_id'] if name == table else []) %}
            select distinct source, {{ column }} as concept_id from {{ source('omop', table) }}
            union distinct
        {% endfor %}
    {% endfor %}
    select distinct source, route_concept_id from {{ source('omop', 'drug_exposure') }}
    union distinct
    select distinct source, specimen_concept_id from {{ source('omop', 'specimen') }}
    union distinct
    select distinct source, visit_detail_concept_id from {{ source('omop', 'visit_detail') }}
)

select
    concepts.source,
    concepts.concept_id,
    min(concepts.concept_name) as name,
    min(concepts.vocabulary_id) as vocabulary,
    min(concepts.concept_code) as code
from {{ source('omop', 'concept') }} as concepts
inner join used on concepts.source = used.source and concepts.concept_id = used.concept_id
where concepts.concept_id != 0
group by concepts.source, concepts.concept_id
