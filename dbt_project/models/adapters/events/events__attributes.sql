{{ config(enabled=adapter_enabled('events')) }}

select
    source,
    encounter_id,
    stay_id,
    lower(name) as name,
    value,
    case when lower(name) like 'icd%' then value_text else lower(value_text) end as value_text,
    known_minute,
    'attributes' as origin,
    row_id,
    coalesce(
        {{ rejected_by_source('rejection') }},
        -- ICD-9 codes look like numbers, and `value` is their rank: there, 038.9 would be lost.
        case when lower(name) like 'icd%' and value_text is null then 'no code under value_text' end
    ) as rejection
from {{ source('events', 'attributes') }}
