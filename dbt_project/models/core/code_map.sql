-- One row per source and code. A concept's own name and a standard code hold in every source that has no such code
-- of its own, and `none` leaves a row out.
with sources as (
    select distinct source from {{ ref('core_encounters') }}
),

own_codes as (
    {{ codes_of('sources') }}
),

common_codes as (
    select code, concept, cast(null as string) as unit, value, usual_unit, factor, true as is_standard
    from ({{ standard_codes() }}) as standard
    union all
    -- MIMIC-IV keeps its item ids when it is published as MEDS, FHIR or OMOP.
    select concat('MIMIC-IV/', code), concept, unit, value, null, null, false
    from ({{ codes_of("(select 'mimic4' as source)") }}) as items
    union all
    select concept, concept, null, null, null, null, false from {{ ref('all_concepts') }}
    union all
    select 'none', null, null, null, null, null, false
),

codes as (
    select source, code, concept, unit, value, null as usual_unit, null as factor, false as is_standard
    from own_codes

    union all

    select sources.source, common.code, common.concept, common.unit, common.value, usual_unit, factor, is_standard
    from sources
    cross join common_codes as common
    where not exists (select 1 from own_codes where own_codes.source = sources.source and own_codes.code = common.code)
)

select
    codes.source,
    codes.code,
    {{ recorded_concept('concepts.concept') }} as concept,
    {{ unit_key('codes.unit') }} as unit,
    codes.value,
    {{ unit_key('codes.usual_unit') }} as usual_unit,
    coalesce(codes.factor, 1) as factor,
    codes.is_standard
from codes
left join {{ ref('all_concepts') }} as concepts on codes.concept = concepts.concept
