{{ config(enabled=adapter_enabled('events'), materialized='table', meta={'increment': 'judgement'}) }}

-- The user's own codes, each concept's name with underscores or blanks, and the standard codes with or without their
-- system. Letter case does not matter. `read_as` is the code that the core knows.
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

standard as (
    select code, concept, split_part(code, '/', 1) as code_system, split_part(code, '/', 2) as bare_code
    from ({{ standard_codes() }}) as codes
),

names as (
    select concept as code, concept, concept as read_as from {{ ref('all_concepts') }}
    union distinct
    select replace(concept, '_', ' '), concept, concept from {{ ref('all_concepts') }}
    union distinct
    select lower(code), concept, code from standard
    union distinct
    select lower(replace(code, '/', ':')), concept, code from standard
    union distinct
    select lower(bare_code), min(concept), min(code)
    from standard
    where code_system != 'OMOP'
    group by bare_code
    having count(*) = 1
),

-- A hospital that maps numbers of its own shows that a bare number is none of RxNorm's or MDC's.
numbering_sources as (
    select distinct source from own_codes where try_cast(code as bigint) is not null
),

codes as (
    select source, code, concept, concept as read_as, false as is_bare_number from own_codes

    union all

    select sources.source, names.code, names.concept, names.read_as, regexp_extract(names.code, '^([0-9]+)$', 1) != ''
    from sources
    cross join names
    where not exists (
        select 1 from own_codes where own_codes.source = sources.source and own_codes.code = names.code
    )
)

select * from codes
where not (is_bare_number and source in (select source from numbering_sources))
