{{ config(enabled=adapter_enabled('mimic3')) }}

select
    'mimic3' as source,
    'patients' as origin,
    'kept' as status,
    'gives age, sex and date of death' as reason,
    count(*) as raw_rows
from {{ ref('stg_mimic3__patients') }}

union all

select 'mimic3', 'transfers', 'unmapped', 'repeats the discharge', count(*)
from {{ ref('stg_mimic3__transfers') }}
where is_discharge
