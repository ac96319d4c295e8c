{{ config(enabled=adapter_enabled('eicu')) }}

select
    vitalaperiodicid as row_id,
    patientunitstayid as stay_id,
    observationoffset as event_offset,
    noninvasivesystolic as sbp,
    noninvasivediastolic as dbp,
    noninvasivemean as map
from {{ source('eicu', 'vitalaperiodic') }}
