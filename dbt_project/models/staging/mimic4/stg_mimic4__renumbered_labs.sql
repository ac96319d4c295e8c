{{ config(enabled=adapter_enabled('mimic4')) }}

-- The seeds have the laboratory ids of releases 2.2 and 3.1. Release 3.0 numbers some tests differently, so where
-- a release's dictionary disagrees with the seeds, a test is known by its name. One row per such id.
-- In the seeds, the label of a test that is not of blood begins with its fluid.
with seeded as (
    {% for seed in ['codes_mimic', 'codes_mimic4'] %}
        select code, lower(label) as label from {{ ref(seed) }}
        where source like '%mimic4' and code like '5____'
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

names as (
    select label, min(code) as code from seeded group by label
),

items as (
    select itemid, lower(trim(replace(label, ',', ''))) as label, lower(fluid) as fluid
    from {{ source('mimic4', 'd_labitems') }}
)

select items.itemid, min(coalesce(names.code, concat_ws(':', items.itemid, items.fluid, items.label))) as code
from items
left join seeded on items.itemid = seeded.code
left join names on items.fluid = 'blood' and items.label = names.label
where
    (seeded.code is null and names.code is not null)
    or seeded.label != case when items.fluid = 'blood' then items.label else concat(items.fluid, ': ', items.label) end
group by items.itemid
