{{ config(enabled=adapter_enabled('clif'), materialized='table', meta={'increment': 'judgement'}) }}

select distinct source from {{ source('clif', 'output') }}
