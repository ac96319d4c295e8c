{{ config(enabled=adapter_enabled('fhir')) }}

-- FHIR has no mark for an ICU stay, so stays follow from the locations. Only MIMIC names its own.
with units as (
    select source, row_id, min_by(care_unit, part) as care_unit
    from {{ ref('fhir_places') }}
    group by source, row_id
)

select
    visits.source,
    visits.visit_id as stay_id,
    visits.encounter_id,
    visits.start_minute,
    visits.end_minute,
    units.care_unit,
    {{ visit_time('visits.start_minute', 'visits.') }} as admitted_at,
    visits.time_zone,
    'Encounter' as origin,
    visits.row_id,
    2 as part
from {{ ref('fhir_visits') }} as visits
left join units on visits.source = units.source and visits.row_id = units.row_id
where visits.is_icu_stay and visits.rejection is null
