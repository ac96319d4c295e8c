{{ config(schema='main', materialized='sharded', meta={'sort_by': 'encounter_key, start_minute'}) }}


-- What was given or ordered, on the encounter's clock. A stop is no row: it ends the rate before it.
-- depends_on: {{ ref('stay_spans') }}
with entries as (
    select entries.*, drugs.drug_key, drugs.ingredient
    from {{ ref('treatment_entries') }} as entries
    inner join {{ ref('ingredient_map') }} as drugs
        on
            entries.source = drugs.source
            and entries.concept = drugs.concept
            and coalesce(entries.code, '') = drugs.code
            and coalesce(entries.label, '') = drugs.label
    where {{ in_shard_of_encounters('entries.encounter_key') }}
),

drips as (
    select
        entries.*,
        {{ amounts_in_context('encounter_key', 'start_minute') }}
    from entries
    where kind = 'state'
),

running as (
    select
        drips.*,
        min(start_minute) over (
            partition by encounter_key, concept, ingredient order by start_minute
            range between 1 following and unbounded following
        ) as next_minute
    from drips
    where not is_amount_only or {{ amount_shows_a_drip() }}
),

given as (
    select
        encounter_key,
        drug_key,
        route,
        start_minute,
        -- A rate charted at one moment holds until the next entry, if that comes before the features give it up.
        case
            when (end_minute = start_minute or is_amount_only) and next_minute <= start_minute + carry_minutes
                then next_minute
            else end_minute
        end as end_minute,
        case when is_amount_only then {{ amount_known_minute() }} else known_minute end as known_minute,
        rate_known_minute,
        precision_minutes,
        case when unit not in ('flag', 'level') and rate > {{ unknown_dose() }} then rate end as dose,
        unit as dose_unit,
        is_order,
        origin,
        row_id
    from running
    where rate > 0

    union all

    select
        encounter_key, drug_key, route, start_minute, end_minute,
        -- A volume with no rate is known only at its end.
        greatest(known_minute, case when rate is null then end_minute end),
        rate_known_minute, precision_minutes, coalesce(rate, volume),
        case when rate is null then unit else concat(unit, '/h') end,
        is_order, origin, row_id
    from entries
    where kind = 'amount' and coalesce(rate, volume) > 0

    union all

    select
        encounter_key, drug_key, route, start_minute, end_minute, known_minute, known_minute, precision_minutes,
        case when dose * units.factor between 0.001 and 99999999 then dose * units.factor end,
        units.unit, is_order, origin, row_id
    from entries
    left join {{ ref('dose_units') }} as units on entries.dose_unit = units.written
    where kind = 'event' and rate > 0
)

select
    encounter_key,
    drug_key,
    route,
    start_minute,
    end_minute,
    known_minute,
    case when dose is not null and rate_known_minute > known_minute then rate_known_minute end as late_dose_minute,
    precision_minutes,
    {{ exact('dose') }} as dose,
    case when dose is not null then dose_unit end as dose_unit,
    is_order,
    origin,
    row_id
from given
