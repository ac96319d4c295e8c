{{ config(enabled=adapter_enabled('mimic3')) }}

select
    row_id,
    hadm_id as encounter_id,
    {{ minutes('startdate') }} as start_day_minute,
    {{ minutes('enddate') }} as end_day_minute,
    drug,
    {{ prescribed_amount('dose_val_rx') }} as amount,
    dose_unit_rx as amount_unit,
    route
from {{ source('mimic3', 'prescriptions') }}
