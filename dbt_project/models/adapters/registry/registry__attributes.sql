{{ config(enabled=adapter_enabled('registry')) }}

with cells as (
    select * from {{ ref('stg_registry__cells') }}
)

select
    source,
    stay_id as encounter_id,
    stay_id,
    concat('column:', column_name) as name,
    value,
    value_text,
    case when known = 'baseline' then 0 end as known_minute,
    'cells' as origin,
    row_id,
    1 as part,
    rejection
from cells
where concept is null

union all

-- Every baseline rises with risk, so a predicted survival is turned round.
select
    source,
    stay_id,
    stay_id,
    concat('baseline:', score),
    case when score_is_survival then 1 - value else value end,
    null,
    null,
    'cells',
    row_id,
    2,
    rejection
from cells
where score is not null
