{{ config(enabled=adapter_enabled('meds')) }}

-- MIMIC's laboratory gases count as arterial only if every specimen of their minute is. MEDS keeps no specimen id.
with arterial as (
    select patient_id, event_minute
    from {{ ref('meds_events') }} as specimens
    left join {{ ref('mimic_terms') }} as terms
        on terms.meaning = 'arterial' and upper(specimens.value_text) = terms.term
    where specimens.item_concept = 'specimen'
    group by patient_id, event_minute
    having count(terms.term) = count(*)
),

events as (
    select
        events.*,
        item_concept in ('pao2', 'paco2', 'sao2') and stay_id is null as must_be_arterial
    from {{ ref('meds_placed_events') }} as events
    where role in ('observation', 'output', 'unread')
)

select
    events.source,
    events.found_encounter_id as encounter_id,
    case
        when events.must_be_arterial and arterial.patient_id is null then concat(events.code, ':venous')
        else coalesce(events.known_code, events.code)
    end as code,
    events.event_minute,
    events.known_minute,
    events.value,
    -- An output's text is its item.
    case
        when events.role = 'observation' and events.is_mimic then {{ mimic_limit_as_sign('events.value_text') }}
        when events.role = 'observation' then events.value_text
    end as value_text,
    coalesce(events.unit, events.third_part) as unit,
    events.is_unverified,
    case when events.role = 'output' then coalesce(events.value_text, events.code) end as item,
    events.precision_minutes,
    'events' as origin,
    events.row_id,
    case when events.role = 'unread' then {{ exported_rejection("coalesce(events.value_text, '')") }} end as rejection
from events
left join arterial
    on
        case when events.must_be_arterial then events.patient_id end = arterial.patient_id
        and events.event_minute = arterial.event_minute
