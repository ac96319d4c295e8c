{{ config(enabled=adapter_enabled('mimic3'), schema='adapters', materialized=read_anew()) }}

select
    row_id,
    subject_id as patient_id,
    hadm_id as encounter_id,
    itemid as code,
    {{ minutes('charttime') }} as event_minute,
    {{ mimic_limit_as_sign('value') }} as value_text,
    valuenum as value,
    valueuom as unit
from {{ source('mimic3', 'labevents') }}
