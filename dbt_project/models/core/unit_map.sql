{{ config(materialized='ephemeral') }}

select concept, unit, factor, shift, by_weight from {{ ref('all_units') }}
union all
select concept, {{ unit_key('unit') }} as unit, 1 as factor, 0 as shift, null as by_weight
from {{ ref('all_concepts') }}
