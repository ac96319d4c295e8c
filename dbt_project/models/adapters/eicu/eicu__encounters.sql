{{ config(enabled=adapter_enabled('eicu')) }}

select
    'eicu' as source,
    encounter_id,
    min(patient_id) as patient_id,
    min(site) as site,
    0 as admit_minute,
    max(discharge_minute) as discharge_minute,
    -- The only calendar time in eICU. It cannot order a patient's encounters.
    cast(min(discharge_year) as string) as period,
    'patient' as origin,
    2 as part
from {{ ref('stg_eicu__patient') }}
group by encounter_id
