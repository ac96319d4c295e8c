{{ config(enabled=adapter_enabled('eicu')) }}

select
    microlabid as row_id,
    patientunitstayid as stay_id,
    culturetakenoffset as event_offset,
    culturesite as specimen,
    organism
from {{ source('eicu', 'microlab') }}
