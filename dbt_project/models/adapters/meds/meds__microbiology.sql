{{ config(enabled=adapter_enabled('meds'), materialized='table') }}

-- A draw is CULTURE//SPECIMEN. Each of its results has the draw's order_id, and is
-- CULTURE_RESULT//ORGANISM or CULTURE_RESULT//ORGANISM//DRUG//INTERPRETATION.
with draws as (
    select * from {{ ref('meds_placed_events') }} where role = 'culture'
),

results as (
    select * from {{ ref('meds_events') }} where role = 'culture_result'
)

select
    draws.source,
    draws.found_encounter_id as encounter_id,
    coalesce(draws.value_text, draws.order_id) as specimen_id,
    coalesce(draws.second_part, 'Culture') as specimen,
    draws.event_minute,
    case when coalesce(results.value_text, '') != 'time unknown' then results.event_minute end as known_minute,
    results.second_part as organism,
    results.third_part as antibiotic,
    results.fourth_part as interpretation,
    draws.precision_minutes,
    'events' as origin,
    draws.row_id,
    least(2, row_number() over (partition by draws.source, draws.row_id order by results.code)) as part
from draws
left join results on draws.patient_id = results.patient_id and draws.order_id = results.order_id
