{{ config(enabled=adapter_enabled('clif'), materialized='table') }}

with cultures as (
    select
        cultures.*,
        replace(lower(organism_category), '_', ' ') as category
    from {{ source('clif', 'microbiology_culture') }} as cultures
    where coalesce(lower(method_category), 'culture') = 'culture'
),

specimens as (
    {{ term_meanings('culture_terms', 'specimen', 'cultures', 'fluid_name') }}
),

kinds as (
    {{ infection_meanings('specimen', 'cultures', 'fluid_name') }}
)

select
    cultures.source,
    cultures.hospitalization_id as encounter_id,
    -- CLIF has no category for a screening swab, so only the site's own name tells one.
    case
        when specimens.meaning in ('screen', 'blood_culture') then cultures.fluid_name
        when lower(cultures.fluid_category) = 'blood_buffy' then 'Blood culture'
        when kinds.meaning is not null or lower(cultures.fluid_category) = 'other_unspecified'
            then coalesce(cultures.fluid_name, 'Culture')
        else concat_ws(' | ', cultures.fluid_name, replace(cultures.fluid_category, '_', ' '))
    end as specimen,
    {{ minutes('coalesce(cultures.collect_dttm, cultures.order_dttm)') }} as event_minute,
    {{ minutes('cultures.result_dttm') }} as known_minute,
    -- The site's own name may say more, such as "methicillin-resistant", but it counts only if it agrees.
    case
        when cultures.category is null or instr(lower(cultures.organism_name), left(cultures.category, 5)) > 0
            then cultures.organism_name
        else cultures.category
    end as organism,
    coalesce(replace(lower(tests.antimicrobial_category), '_', '/'), tests.antimicrobial_name) as antibiotic,
    case replace(lower(tests.susceptibility_category), ' ', '_')
        when 'susceptible' then 'S'
        when 'indeterminate' then 'I'
        when 'non_susceptible' then 'R'
    end as interpretation,
    cultures.precision_minutes,
    'microbiology_culture' as origin,
    cultures.row_id,
    least(2, row_number() over (partition by cultures.source, cultures.row_id order by tests.row_id)) as part
from cultures
left join specimens on cultures.fluid_name = specimens.term
left join kinds on cultures.fluid_name = kinds.term
left join {{ source('clif', 'microbiology_susceptibility') }} as tests
    on cultures.source = tests.source and cultures.organism_id = tests.organism_id
