{{ config(enabled=adapter_enabled('eicu'), schema='adapters', materialized=read_anew()) }}

select
    treatmentid as row_id,
    patientunitstayid as stay_id,
    treatmentoffset as event_offset,
    treatmentstring as path
from {{ source('eicu', 'treatment') }}
