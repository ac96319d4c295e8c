{{ config(alias='intervals', materialized='by_source', meta={
    'sort_by': 'encounter_key', 'by_concept': true, 'few_values': ['source', 'concept', 'status', 'reason', 'origin'],
}) }}

-- Every drug, fluid or session of a concept. `rate` is in the concept's unit (mL/h for fluids).
with numbered as (
    select intervals.*, 1 as copy_number
    from {{ ref('converted_intervals') }} as intervals
    where not (shares_its_minute and kind = 'amount')

    union all

    select
        intervals.*,
        -- A running fluid's end and total come later, so they cannot tell it from its copy.
        row_number() over (
            partition by
                encounter_key, concept, code, name, item, is_order, refusal, start_minute, raw_rate,
                case when not accrues then last_minute end,
                case when not accrues then amount end
            order by start_known_minute asc, last_minute desc nulls first, row_id asc
        )
    from {{ ref('converted_intervals') }} as intervals
    where shares_its_minute and kind = 'amount'
),

judged as (
    select
        numbered.*,
        case
            when refusal is not null then refusal
            when encounter_key is null then 'belongs to no known encounter'
            when start_minute is null then 'no time'
            when end_minute < start_minute then 'ends before it starts'
            when route_kind = 'local' then 'not a systemic route'
            when is_order and (is_dose or is_infusion or kind = 'amount') then 'an order shows no infusion running'
            when is_infusion and (route_kind = 'other' or (manner = 'at_once' and not has_rate))
                then 'a single dose, not an infusion'
            -- A concept on request casts no doubt on its feed, so its drug is kept as on at an unknown dose.
            when raw_rate is null and rate_text is not null and not is_on_request
                then 'text that is no number or known term'
            when raw_rate < 0 then 'below the plausible range'
            when kind != 'amount' then null
            -- Two units of blood are often charted alike.
            when copy_number > 1 and (concept != 'blood_products' or item is not null) then 'repeats another row'
            when accrues and converted_rate is null then 'unknown unit'
            when accrues and converted_rate / 60 > high then 'above the plausible range'
            when accrues then null
            when amount is null then 'no value'
            when volume is null then 'unknown unit'
            when volume < 0 then 'below the plausible range'
            when volume > high then 'above the plausible range'
        end as fault,
        -- The dose is wrong, but the drug was running.
        case
            when is_dose and final_rate > high then 'an implausible dose, kept as on at an unknown dose'
            when ends_far_off then 'an end far in the future, moved to the end of the encounter'
            else unit_slip
        end as repair
    from numbered
)

select
    source,
    encounter_key,
    concept,
    start_minute,
    last_minute + rest_of_day as end_minute,
    start_known_minute as known_minute,
    -- A dose that needs a weight is not known before the weight is.
    greatest(start_known_minute, case when by_weight is not null then weight_known_minute end) as rate_known_minute,
    precision_minutes,
    {{ exact("case
        when fault is not null then null
        when kind = 'amount' then case when accrues then converted_rate end
        when is_dose and converted_rate is null and amount = 0 then 0
        when is_dose then coalesce(case when final_rate <= high then final_rate end, " ~ unknown_dose() ~ ")
        when raw_rate = 0 then 0
        else coalesce(fixed_value, 1)
    end") }} as rate,
    {{ exact("case when fault is null and kind = 'amount' and not accrues then volume end") }} as volume,
    is_order,
    is_a_total or (manner = 'running' and is_amount_only) is true as is_total,
    is_amount_only is true as is_amount_only,
    coalesce(route_kind = 'intravenous', false) as is_intravenous,
    case when fault is not null then 'rejected' when repair is not null then 'repaired' else 'kept' end as status,
    coalesce(fault, repair) as reason,
    case when coalesce(fault, repair) is not null and not is_order then coalesce(raw_rate, amount) end as raw_value,
    case when fault is not null and not is_order then coalesce(rate_key, amount_key) end as raw_unit,
    coalesce(name, code) as code,
    -- The next five are for `treatments` alone. An antibiotic's `rate` is a flag, so its dose is kept as written.
    code as item_code,
    coalesce(label, name) as label,
    route_name as route,
    case when kind = 'event' then coalesce(raw_rate, amount) end as dose,
    case when kind != 'event' then null when raw_rate is null then amount_key else rate_key end as dose_unit,
    origin,
    row_id,
    fact_part as part
from judged
