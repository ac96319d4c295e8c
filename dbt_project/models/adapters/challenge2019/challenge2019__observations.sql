{{ config(enabled=adapter_enabled('challenge2019')) }}

with cells as (
    {{ one_row_per_value(
        ref('stg_challenge2019__hours'), ['stay_id', 'site', 'hour', 'row_id'], challenge2019_measurements()
    ) }}
)

select
    'challenge2019' as source,
    cells.stay_id as encounter_id,
    coalesce(ionized.concept, cells.code) as code,
    60 * cells.hour as event_minute,
    -- A row is what the Challenge's entrants knew at that hour.
    60 * cells.hour as known_minute,
    cells.value,
    ionized.unit,
    'hours' as origin,
    cells.row_id,
    cells.part
from cells
left join {{ ref('challenge2019_calcium') }} as ionized
    on
        case when cells.code = 'calcium' then cells.site end = ionized.site
        and cells.value >= ionized.low
        and cells.value < ionized.high
