{{ config(enabled=adapter_enabled('eicu')) }}

select
    medicationid as row_id,
    patientunitstayid as stay_id,
    drugorderoffset as order_offset,
    drugstartoffset as start_offset,
    -- A stop that was never recorded reads 0.
    nullif(drugstopoffset, 0) as stop_offset,
    lower(drugordercancelled) = 'yes' as is_cancelled,
    drugname as name,
    'hicl:' || cast(drughiclseqno as string) as drug_code,
    'class:' || cast(gtc as string) as class_code,
    routeadmin as route
from {{ extract('eicu', 'medication') }}
