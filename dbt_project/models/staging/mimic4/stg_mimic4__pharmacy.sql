{{ config(enabled=adapter_enabled('mimic4')) }}

select pharmacy_id, lower(frequency) like '%prn%' as is_as_needed
from {{ extract('mimic4', 'pharmacy') }}
