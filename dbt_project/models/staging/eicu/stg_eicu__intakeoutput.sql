{{ config(enabled=adapter_enabled('eicu'), schema='adapters', materialized=read_anew()) }}

select
    intakeoutputid as row_id,
    patientunitstayid as stay_id,
    intakeoutputoffset as event_offset,
    intakeoutputentryoffset as known_offset,
    cellpath as path,
    celllabel as label,
    cellvaluenumeric as value
from {{ source('eicu', 'intakeoutput') }}
