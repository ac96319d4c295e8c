{{ config(enabled=adapter_enabled('eicu')) }}

select
    vitalperiodicid as row_id,
    patientunitstayid as stay_id,
    observationoffset as event_offset,
    heartrate as heart_rate,
    sao2 as spo2,
    respiration as resp_rate,
    temperature,
    systemicsystolic as sbp,
    systemicdiastolic as dbp,
    systemicmean as map,
    cvp,
    etco2
from {{ source('eicu', 'vitalperiodic') }}
