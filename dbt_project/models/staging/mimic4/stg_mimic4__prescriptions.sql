{{ config(enabled=adapter_enabled('mimic4'), schema='adapters', materialized=read_anew()) }}

select
    row_id,
    hadm_id as encounter_id,
    {{ minutes('starttime') }} as start_minute,
    {{ minutes('stoptime') }} as end_minute,
    pharmacy_id,
    drug,
    {{ prescribed_amount('dose_val_rx') }} as amount,
    dose_unit_rx as amount_unit,
    route
from {{ source('mimic4', 'prescriptions') }}
