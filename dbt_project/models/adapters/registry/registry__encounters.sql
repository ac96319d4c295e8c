{{ config(enabled=adapter_enabled('registry')) }}

-- A registry patient is one encounter, whose clock starts at time zero.
select
    patients.source,
    patients.stay_id as encounter_id,
    coalesce(patients.patient_id, patients.stay_id) as patient_id,
    patients.site,
    substr(patients.date, 1, case when settings.period = 'month' then 7 else 4 end) as period,
    'patients' as origin,
    patients.row_id
from {{ source('registry', 'patients') }} as patients
inner join {{ source('registry', 'settings') }} as settings on patients.source = settings.source
