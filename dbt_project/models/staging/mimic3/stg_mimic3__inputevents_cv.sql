{{ config(enabled=adapter_enabled('mimic3')) }}

select
    row_id,
    hadm_id as encounter_id,
    itemid as code,
    {{ minutes('charttime') }} as event_minute,
    {{ minutes('storetime') }} as store_minute,
    amount,
    amountuom as amount_unit,
    rate,
    rateuom as rate_unit,
    stopped,
    orderid as order_id
from {{ source('mimic3', 'inputevents_cv') }}
