{{ config(enabled=adapter_enabled('eicu')) }}

select
    respcareid as row_id,
    patientunitstayid as stay_id,
    respcarestatusoffset as event_offset,
    'airway:' || coalesce(airwaytype, '') as code
from {{ source('eicu', 'respiratorycare') }}
