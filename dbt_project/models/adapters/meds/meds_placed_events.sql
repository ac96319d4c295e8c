{{ config(enabled=adapter_enabled('meds'), materialized='ephemeral') }}

-- An event that names no admission belongs to the one that it falls in, or precedes by up to a day. A culture reaches
-- back as far as an antibiotic on admission can answer it.
select
    events.*,
    coalesce(
        events.encounter_id,
        case
            when events.event_minute >= admission_windows.admit_minute - 1440 or events.role = 'culture'
                then admission_windows.encounter_id
        end
    ) as found_encounter_id
from {{ ref('meds_events') }} as events
left join (
    {{ admission_windows('(select * from ' ~ ref('meds_admissions') ~ ' where rejection is null) as admissions', 72) }}
) as admission_windows on {{ mimic_in_admission_window('events') }}
