{{ config(enabled=adapter_enabled('registry')) }}

-- Cells that are concepts, for the core to convert and bound.
select
    source,
    stay_id as encounter_id,
    0 as event_minute,
    0 as known_minute,
    concept as code,
    value,
    unit,
    'cells' as origin,
    row_id
from {{ ref('stg_registry__cells') }}
where concept is not null
