-- A registry's eligibility steps: one row per step, or per level that the step names.
select source, cast(step as integer) as step, description, column_name, rule, low, high, level
from {{ source('registry', 'steps') }}
where source in (select source from {{ ref('core_stays') }})
