{{ config(enabled=adapter_enabled('events')) }}

-- The rows of one encounter, as in a table of transfers, are one outcome: a death in any of them counts.
select
    source,
    stay_id,
    encounter_id,
    max(died_icu) as died_icu,
    max(died_hospital) as died_hospital,
    min(death_minute) as death_minute,
    max(death_precision_minutes) as death_precision_minutes,
    max(followed_minute) as followed_minute,
    max(died_28d) as died_28d,
    max(died_30d) as died_30d,
    max(reported_sepsis) as reported_sepsis,
    min(reported_onset_minute) as reported_onset_minute,
    min(reported_label_minute) as reported_label_minute,
    'outcomes' as origin,
    min(row_id) as row_id,
    {{ rejected_by_source('min(rejection)') }} as rejection
from {{ optional_source('events', 'outcomes', {'encounter_id': 'string'}) }}
group by
    source,
    stay_id,
    encounter_id,
    case when stay_id is not null or encounter_id is null or rejection is not null then row_id end
