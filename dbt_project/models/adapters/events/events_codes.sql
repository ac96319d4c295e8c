{{ config(enabled=adapter_enabled('events')) }}

-- The user's own codes, and each concept's name in any letter case, with underscores or blanks.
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
),

names as (
    select concept as code, concept from {{ ref('all_concepts') }}
    union distinct
    select replace(concept, '_', ' '), concept from {{ ref('all_concepts') }}
)

select source, code, concept from own_codes

union all

select sources.source, names.code, names.concept
from sources
cross join names
where not exists (
    select 1 from own_codes where own_codes.source = sources.source and own_codes.code = names.code
)
