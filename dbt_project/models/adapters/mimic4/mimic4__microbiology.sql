{{ config(enabled=adapter_enabled('mimic4')) }}

-- A culture reaches back as far as an antibiotic on admission can answer it.
select
    'mimic4' as source,
    coalesce(events.encounter_id, admission_windows.encounter_id) as encounter_id,
    events.specimen_id,
    events.specimen,
    events.event_minute,
    events.result_minute as known_minute,
    events.precision_minutes,
    events.organism,
    events.antibiotic,
    events.interpretation,
    'microbiologyevents' as origin,
    events.row_id
from {{ ref('stg_mimic4__microbiologyevents') }} as events
left join ({{ mimic_admission_windows('mimic4', 72) }}) as admission_windows
    on {{ mimic_in_admission_window('events') }}
