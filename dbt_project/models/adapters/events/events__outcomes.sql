{{ config(enabled=adapter_enabled('events')) }}

select
    source,
    stay_id,
    encounter_id,
    died_icu,
    died_hospital,
    death_minute,
    death_precision_minutes,
    followed_minute,
    died_28d,
    died_30d,
    reported_sepsis,
    reported_onset_minute,
    reported_label_minute,
    'outcomes' as origin,
    row_id,
    {{ rejected_by_source('rejection') }} as rejection
from {{ optional_source('events', 'outcomes', {'encounter_id': 'string'}) }}
