{{ config(enabled=adapter_enabled('challenge2019')) }}

select
    'challenge2019' as source,
    stay_id,
    is_septic as reported_sepsis,
    -- The label turns on 6 hours before onset. On from the first row, it may have turned on at any time.
    case when first_positive_hour > first_hour then 60 * (first_positive_hour + 6) end as reported_onset_minute,
    60 * first_positive_hour as reported_label_minute,
    'hours' as origin,
    2 as part
from {{ ref('challenge2019_records') }}
