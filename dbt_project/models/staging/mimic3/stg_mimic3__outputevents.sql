{{ config(enabled=adapter_enabled('mimic3'), schema='adapters', materialized=read_anew()) }}

select
    row_id,
    hadm_id as encounter_id,
    itemid as code,
    {{ minutes('charttime') }} as event_minute,
    {{ minutes('storetime') }} as store_minute,
    value,
    valueuom as unit,
    iserror as error_flag
from {{ source('mimic3', 'outputevents') }}
