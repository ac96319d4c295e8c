{{ config(enabled=adapter_enabled('eicu')) }}

select
    infusiondrugid as row_id,
    patientunitstayid as stay_id,
    infusionoffset as event_offset,
    drugname as name,
    drugrate as rate_text,
    infusionrate as pump_rate_text,
    try_cast(patientweight as double) as weight_kg
from {{ source('eicu', 'infusiondrug') }}
