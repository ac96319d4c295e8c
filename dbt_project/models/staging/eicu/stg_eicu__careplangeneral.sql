{{ config(enabled=adapter_enabled('eicu')) }}

select
    cplgeneralid as row_id,
    patientunitstayid as stay_id,
    cplitemoffset as event_offset,
    'plan:' || cplgroup || '|' || coalesce(cplitemvalue, '') as code
from {{ source('eicu', 'careplangeneral') }}
