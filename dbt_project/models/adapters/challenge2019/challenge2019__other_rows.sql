{{ config(enabled=adapter_enabled('challenge2019')) }}

select
    'challenge2019' as source,
    'hours' as origin,
    'kept' as status,
    'an hour with no measurement' as reason,
    count(*) as raw_rows
from {{ ref('stg_challenge2019__hours') }}
where coalesce({{ challenge2019_measurements() | join(', ') }}) is null
