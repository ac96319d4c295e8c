-- One row per source and code. A concept's own name and a standard code hold in every source that has no such code
-- of its own, and `none` leaves a row out.
with sources as (
    select distinct source from {{ ref('core_encounters') }}
),

own_codes as (
    {{ codes_of('sources') }}
),

published as (
    select codes_of as source from {{ ref('code_systems') }}
),

common_codes as (
    select code, concept, cast(null as string) as unit, value, usual_unit, factor, true as is_standard
    from ({{ standard_codes() }}) as standard
    union all
    select concat(systems.code_system, '/', items.code), items.concept, items.unit, items.value, null, null, false
    from ({{ codes_of('published') }}) as items
    inner join {{ ref('code_systems') }} as systems on items.source = systems.codes_of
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
