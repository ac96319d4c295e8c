{{ config(enabled=adapter_enabled('mimic3')) }}

-- No time of result is recorded, so growth is never a feature.
select
    'mimic3' as source,
    encounter_id,
    specimen,
    coalesce(event_minute, day_minute) as event_minute,
    case when event_minute is null then 1440 else 1 end as precision_minutes,
    organism,
    antibiotic,
    interpretation,
    'microbiologyevents' as origin,
    row_id
from {{ ref('stg_mimic3__microbiologyevents') }}
