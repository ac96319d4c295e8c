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
    admitted_at,
    time_zone,
    'encounters' as origin,
    row_id,
    {{ rejected_by_source('rejection') }} as rejection
from {{ optional_source('events', 'encounters', {'admitted_at': 'timestamp', 'time_zone': 'string'}) }}
