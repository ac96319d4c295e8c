{{ config(enabled=adapter_enabled('registry')) }}

-- One row per filled cell, with what the manifest says of its column.
select
    cells.source,
    cells.row_id,
    cells.stay_id,
    cells.column_name,
    cells.value,
    cells.value_text,
    cells.unit,
    declared.role,
    declared.known,
    declared.concept,
    declared.score,
    declared.score_is_survival,
    case
        when cells.value < declared.low then 'below the plausible range'
        when cells.value > declared.high then 'above the plausible range'
    end as rejection
from {{ source('registry', 'cells') }} as cells
inner join {{ source('registry', 'columns') }} as declared
    on cells.source = declared.source and cells.column_name = declared.column_name
