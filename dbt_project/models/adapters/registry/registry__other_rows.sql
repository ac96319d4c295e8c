{{ config(enabled=adapter_enabled('registry')) }}

-- Every row and every filled cell of a registry yields a fact, so none is left to count here.
select
    source,
    'patients' as origin,
    'kept' as status,
    cast(null as string) as reason,
    0 as raw_rows
from {{ source('registry', 'patients') }}
where false
