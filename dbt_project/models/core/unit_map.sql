-- One row per concept and unit that it may come in, in every spelling. A unit that is listed outranks a spelling.
with listed as (
    select concept, unit, factor, shift, by_weight from {{ ref('all_units') }}
    union all
    select concept, {{ unit_key('unit') }} as unit, 1 as factor, 0 as shift, null as by_weight
    from {{ ref('all_concepts') }}
),

respelled as (
    select
        listed.*,
        spellings.spelling,
        row_number() over (partition by listed.concept, spellings.spelling order by listed.unit) as choice
    from listed
    inner join {{ ref('unit_spellings') }} as spellings on listed.unit = spellings.unit
    where not exists (
        select 1 from listed as own where own.concept = listed.concept and own.unit = spellings.spelling
    )
)

select concept, unit, factor, shift, by_weight from listed
union all
select concept, spelling, factor, shift, by_weight from respelled where choice = 1
