{{ config(enabled=adapter_enabled('registry')) }}

-- A snapshot has nothing that runs over time.
select
    source,
    stay_id as encounter_id,
    0 as start_minute
from {{ source('registry', 'patients') }}
where false
