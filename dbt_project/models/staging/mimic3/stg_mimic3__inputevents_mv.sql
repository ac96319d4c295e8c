{{ config(enabled=adapter_enabled('mimic3'), schema='adapters', materialized=read_anew()) }}

select
    row_id,
    hadm_id as encounter_id,
    itemid as code,
    {{ minutes('starttime') }} as start_minute,
    {{ minutes('endtime') }} as end_minute,
    {{ minutes('storetime') }} as store_minute,
    amount,
    amountuom as amount_unit,
    rate,
    rateuom as rate_unit,
    orderid as order_id,
    patientweight as weight_kg,
    statusdescription as status
from {{ source('mimic3', 'inputevents_mv') }}
