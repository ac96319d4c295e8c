{{ config(enabled=adapter_enabled('meds'), materialized='table') }}

{% set treatments = "('infusion_start', 'infusion_end', 'session_start', 'session_end', 'order_start', 'order_end')" %}

-- MEDS prescribes no vocabulary. A code is told by its form, as in KIND//WHAT//UNIT, or else by its parents.
with used as (
    select distinct source, code from {{ source('meds', 'events') }}
),

described as (
    select source, code, min(description) as description, min(parent_codes) as parent_codes
    from {{ source('meds', 'codes') }}
    group by source, code
),

-- An item id means nothing outside its own database.
of_mimic as (
    select distinct source from {{ source('meds', 'dataset') }}
    where regexp_extract(lower(dataset_name), '^(mimic.?(iv|4))', 1) != ''
),

split as (
    select
        used.source,
        used.code,
        described.description,
        of_mimic.source is not null as is_mimic,
        {% for place, name in [(2, 'second'), (3, 'third'), (4, 'fourth')] %}
            nullif(nullif(split_part(used.code, '//', {{ place }}), ''), 'UNK') as {{ name }}_part,
        {% endfor %}
        regexp_extract(used.code, '^(?:.*//)?(.*)$', 1) as last_part,
        nullif(regexp_extract(
            concat_ws('|', used.code, described.parent_codes),
            '(?:^|[|])((?:LOINC|MDC|RxNorm|ATC|OMOP|ICD9CM|ICD10CM|ICD10|ICD9Proc|ICD10PCS)/[^|/]+)', 1
        ), '') as standard_code
    from used
    left join described on used.source = described.source and used.code = described.code
    left join of_mimic on used.source = of_mimic.source
),

own_roles as (
    {{ term_meanings('meds_terms', 'code', 'split', 'code') }}
),

parent_roles as (
    {{ term_meanings('meds_terms', 'code', 'split', 'standard_code') }}
),

destinations as (
    {{ term_meanings('meds_terms', 'discharge', 'split', 'code') }}
),

roles as (
    select
        split.*,
        coalesce(own_roles.meaning, parent_roles.meaning, 'observation') as role,
        case when own_roles.meaning = 'discharge' then destinations.meaning end as destination,
        case
            when own_roles.meaning like 'session%' or own_roles.meaning like 'order%' then third_part
            else coalesce(second_part, split.code)
        end as what
    from split
    left join own_roles on split.code = own_roles.term
    left join parent_roles on split.standard_code = parent_roles.term
    left join destinations on split.code = destinations.term
),

seeded as (
    {{ codes_of('(select distinct source from used)') }}
),

items as (
    {{ mimic_codes('mimic4') }}
)

select
    roles.source,
    roles.code,
    roles.role,
    roles.what,
    roles.second_part,
    roles.third_part,
    roles.fourth_part,
    roles.last_part,
    roles.standard_code,
    roles.description,
    roles.destination,
    roles.is_mimic,
    items.concept as item_concept,
    -- The code that `code_map` will look up. NULL leaves a drug to be told by its name.
    case
        when seeded.code is not null then roles.code
        when items.code is not null then concat('MIMIC-IV/', items.code)
        when named.concept is not null then named.concept
        when roles.is_mimic and roles.role = 'output' then 'other_output'
        when not roles.is_mimic then roles.standard_code
    end as known_code
from roles
left join seeded on roles.source = seeded.source and roles.code = seeded.code
left join items on roles.is_mimic and roles.what = items.code
left join {{ ref('all_concepts') }} as named
    on
        lower(case when roles.role in {{ treatments }} then roles.last_part else roles.what end) = named.concept
