{{ config(enabled=adapter_enabled('eicu')) }}

select
    labid as row_id,
    patientunitstayid as stay_id,
    labresultoffset as event_offset,
    labresultrevisedoffset as known_offset,
    'lab:' || labname as code,
    labresult as value,
    labresulttext as value_text,
    labmeasurenamesystem as unit,
    labmeasurenameinterface as sent_unit
from {{ source('eicu', 'lab') }}
