{{ config(enabled=adapter_enabled('eicu')) }}

select
    medicationid as row_id,
    patientunitstayid as stay_id,
    drugorderoffset as order_offset,
    drugstartoffset as start_offset,
    -- A stop that was never recorded reads 0.
    nullif(drugstopoffset, 0) as stop_offset,
    lower(drugordercancelled) = 'yes' as is_cancelled,
    lower(prn) = 'yes' or lower(frequency) like '%prn%' as is_as_needed,
    drugname as name,
    'hicl:' || cast(drughiclseqno as string) as drug_code,
    'class:' || cast(nullif(gtc, 0) as string) as class_code,
    {{ prescribed_amount('dosage') }} as amount,
    regexp_extract(dosage, '[A-Za-z].*', 0) as amount_unit,
    routeadmin as route
from {{ source('eicu', 'medication') }}
