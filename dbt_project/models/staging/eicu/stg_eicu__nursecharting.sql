{{ config(enabled=adapter_enabled('eicu'), schema='adapters', materialized=read_anew()) }}

select
    nursingchartid as row_id,
    patientunitstayid as stay_id,
    nursingchartoffset as event_offset,
    nursingchartentryoffset as known_offset,
    'nurse:' || nursingchartcelltypevallabel || '|' || nursingchartcelltypevalname as code,
    nursingchartvalue as value_text
from {{ source('eicu', 'nursecharting') }}
