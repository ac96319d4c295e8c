{{ config(enabled=adapter_enabled('events')) }}

select
    source,
    encounter_id,
    patient_id,
    site,
    admit_minute,
    discharge_minute,
    encounter_order,
    age_years,
    sex,
    period,
    'encounters' as origin,
    row_id,
    {{ rejected_by_source('rejection') }} as rejection
from {{ source('events', 'encounters') }}
