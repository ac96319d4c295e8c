{{ config(enabled=adapter_enabled('events')) }}

-- The user's own codes, and each concept's name in any letter case.
with own_codes as (
    select distinct
        source,
        lower(code) as code,
        lower(concept) as concept
    from {{ source('events', 'codes') }}
    where code is not null and concept is not null
),

sources as (
    select distinct source from {{ source('events', 'encounters') }}
)

select source, code, concept from own_codes

union all

select sources.source, concepts.concept as code, concepts.concept
from sources
cross join {{ ref('all_concepts') }} as concepts
where not exists (
    select 1 from own_codes where own_codes.source = sources.source and own_codes.code = concepts.concept
)
