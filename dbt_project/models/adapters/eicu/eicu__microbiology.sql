{{ config(enabled=adapter_enabled('eicu')) }}

-- No time of result is recorded, so growth is never a feature.
select
    'eicu' as source,
    stays.encounter_id,
    cultures.specimen,
    stays.start_minute + cultures.event_offset as event_minute,
    cultures.organism,
    cultures.antibiotic,
    cultures.interpretation,
    'microlab' as origin,
    cultures.row_id
from {{ ref('stg_eicu__microlab') }} as cultures
left join {{ ref('stg_eicu__patient') }} as stays on cultures.stay_id = stays.stay_id
