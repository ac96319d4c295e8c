-- One row per registry patient and usable cell. A concept is in its own unit.
select
    stays.stay_key,
    stays.source,
    cells.column_name,
    cast(observations.value as double) as value,
    cast(null as string) as level
from {{ ref('core_observations') }} as observations
inner join {{ source('registry', 'cells') }} as cells
    on observations.source = cells.source and observations.row_id = cells.row_id
inner join {{ ref('core_stays') }} as stays on observations.encounter_key = stays.encounter_key
where observations.origin = 'cells' and observations.value is not null

union all

select stay_key, source, substr(name, length('column:') + 1), value, value_text
from {{ ref('core_attributes') }}
where origin = 'cells' and name like 'column:%'
