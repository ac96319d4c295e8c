{{ config(enabled=adapter_enabled('events')) }}

-- People put "<0.5" under `value` as readily as under `value_text`, so it is read as text.
with observations as (
    select
        *,
        case when not isnan(try_cast(value as double)) then try_cast(value as double) end as number
    from {{ source('events', 'observations') }}
),

specimens as (
    {{ term_meanings('culture_terms', 'specimen', 'observations', 'coalesce(value_text, value)') }}
)

select
    observations.source,
    observations.encounter_id,
    observations.event_minute,
    observations.known_minute,
    case
        when codes.concept = 'culture' then coalesce(specimens.meaning, 'culture')
        else coalesce(codes.concept, observations.code)
    end as code,
    case
        -- A draw has no value of its own.
        when codes.concept in ('culture', 'blood_culture', 'screen') then coalesce(observations.number, 1)
        else observations.number
    end as value,
    coalesce(observations.value_text, case when observations.number is null then observations.value end) as value_text,
    observations.unit,
    observations.is_unverified,
    observations.item,
    observations.precision_minutes,
    'observations' as origin,
    observations.row_id,
    {{ rejected_by_source('observations.rejection') }} as rejection
from observations
left join {{ ref('events_codes') }} as codes
    on observations.source = codes.source and lower(observations.code) = codes.code
left join specimens on coalesce(observations.value_text, observations.value) = specimens.term
