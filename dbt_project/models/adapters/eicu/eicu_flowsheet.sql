{{ config(enabled=adapter_enabled('eicu')) }}

-- The intake and output flowsheet, whose labels each hospital words for itself. Only a cell's own
-- volume is read: the totals beside it are running sums.
with meanings as (
    {{ eicu_meanings('flowsheet', ref('stg_eicu__intakeoutput'), 'path') }}
)

select
    cells.row_id,
    cells.stay_id,
    cells.event_offset,
    cells.known_offset,
    case
        when meanings.meaning = 'dialysis' and cells.value = 0 then 'no_volume'
        else coalesce(meanings.meaning, cells.path, 'no label')
    end as code,
    cells.value,
    cells.path,
    cells.label,
    coalesce(concepts.feed = 'fluids', false) as is_intake
from {{ ref('stg_eicu__intakeoutput') }} as cells
left join meanings on cells.path = meanings.term
left join {{ ref('all_concepts') }} as concepts on meanings.meaning = concepts.concept
