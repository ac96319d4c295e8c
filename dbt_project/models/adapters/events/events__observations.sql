{{ config(enabled=adapter_enabled('events')) }}

{% set denials = "('no', 'n', 'false', 'not done', 'not collected', 'not taken', 'not given')" %}

-- People put "<0.5" under `value` as readily as under `value_text`, so it is read as text.
with observations as (
    select
        *,
        case when not isnan(try_cast(value as double)) then try_cast(value as double) end as number,
        lower(trim(coalesce(value_text, value))) in {{ denials }} as says_no
    from {{ source('events', 'observations') }}
),

specimens as (
    {{ term_meanings('culture_terms', 'specimen', source('events', 'observations'), 'coalesce(value_text, value)') }}
),

no_growth as (
    {{ term_meanings('culture_terms', 'organism', source('events', 'observations'), 'coalesce(value_text, value)') }}
)

select
    observations.source,
    observations.encounter_id,
    observations.event_minute,
    observations.known_minute,
    case
        when codes.concept = 'culture' then coalesce(specimens.meaning, 'culture')
        else coalesce(codes.read_as, observations.code)
    end as code,
    case
        -- A draw has no value of its own, and nor has a dose.
        when codes.concept in ('culture', 'blood_culture', 'screen', 'antibiotic')
            then coalesce(observations.number, case when observations.says_no then 0 else 1 end)
        when codes.concept = 'culture_positive' and coalesce(observations.value_text, observations.value) is not null
            then coalesce(
                observations.number,
                case when no_growth.term is not null or observations.says_no then 0 else 1 end
            )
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
    on
        observations.source = codes.source
        and lower(observations.code) = codes.code
        and not (codes.is_bare_number and codes.read_as like 'RxNorm/%')
left join specimens on coalesce(observations.value_text, observations.value) = specimens.term
left join no_growth on coalesce(observations.value_text, observations.value) = no_growth.term
