{{ config(enabled=adapter_enabled('mimic4'), materialized='table') }}

select code, concept from {{ ref('codes_mimic') }} where source like '%mimic4%'
union all
select code, concept from {{ ref('codes_mimic4') }}
