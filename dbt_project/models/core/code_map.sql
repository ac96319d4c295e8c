-- One row per source and code. A concept's own name is a code in every source, and `none` leaves a row out.
with sources as (
    select distinct source from {{ ref('core_encounters') }}
),

codes as (
    {{ codes_of('sources') }}
),

concept_names as (
    select sources.source, concepts.concept
    from sources
    cross join {{ ref('all_concepts') }} as concepts
    where not exists (
        select 1 from codes where codes.source = sources.source and codes.code = concepts.concept
    )
)

select
    codes.source,
    codes.code,
    {{ recorded_concept('concepts.concept') }} as concept,
    {{ unit_key('codes.unit') }} as unit,
    codes.value
from codes
left join {{ ref('all_concepts') }} as concepts on codes.concept = concepts.concept

union all

select source, concept as code, {{ recorded_concept('concept') }} as concept, null as unit, null as value
from concept_names

union all

select source, 'none' as code, null as concept, null as unit, null as value
from sources
where source not in (select source from codes where code = 'none')
