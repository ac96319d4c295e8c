{{ config(enabled=adapter_enabled('events')) }}

select
    source,
    'codes' as origin,
    'kept' as status,
    'maps a code to a concept' as reason,
    count(*) as raw_rows
from {{ source('events', 'codes') }}
group by source
