{{ config(enabled=adapter_enabled('mimic4'), schema='adapters', materialized=read_anew()) }}

select pharmacy_id, lower(frequency) like '%prn%' as is_as_needed
from {{ source('mimic4', 'pharmacy') }}
