{{ config(materialized='ephemeral') }}

{% set longest = var('longest_stay_days', 1000) | int * 1440 %}
{% set our_groups = ('B05', 'C01', 'H01', 'H02', 'J02', 'J04', 'P01', 'V07') %}
{% set has_volume -%}
    not facts.is_order and (facts.amount is not null or facts.end_minute is distinct from facts.start_minute)
{%- endset %}

-- Every interval with what its code, name and route say of it. `concept` is NULL for one that is none of ours.
with first_stays as (
    select encounter_key, min(start_minute) as start_minute from {{ ref('core_stays') }} group by encounter_key
),

matched as (
    select
        facts.*,
        facts.part + coalesce(codes.later_parts, 0) as fact_part,
        encounters.encounter_key,
        encounters.discharge_minute,
        shared.encounter_key is not null as shares_its_minute,
        case
            -- An order for a sedative or for insulin is mostly as needed, and does not show what was given.
            when facts.is_order and coalesce(coded.window_level, named.window_level) < 0 then null
            -- Albumin that is given is the fluid, and not the laboratory test of that name.
            when codes.is_standard is false and (coded.kind is distinct from 'measurement' or drugs.concept is null)
                then codes.concept
            when drugs.is_excluded then null
            when codes.is_standard and coded.kind in ('state', 'event') then codes.concept
            when drugs.concept is null and classes.concept is not null then classes.concept
            -- Sodium chloride has one code, whether it is a flush, a drug's carrier or a bolus. Its name tells.
            when coded.kind = 'amount' and drugs.is_recognised is not true
                then case when {{ has_volume }} then codes.concept end
            -- A fluid's name is also that of an order for it, and of a pump's setting. Neither gives a volume.
            when coalesce(named.kind, '') != 'amount' then drugs.concept
            when {{ has_volume }} then drugs.concept
        end as concept,
        codes.code is not null or classes.code is not null or drugs.is_recognised is true
        -- Outside these groups, ATC has no antimicrobial, vasopressor, steroid or fluid.
        or (facts.code like 'ATC/___%' and substr(facts.code, 5, 3) not in {{ our_groups }}) is true as is_recognised,
        codes.value as fixed_value,
        codes.unit as fixed_unit,
        coalesce(routes.kind, case when drugs.says_intravenous then 'intravenous' end) as route_kind,
        coalesce(
            routes.label, nullif(lower(trim(facts.route)), ''), case when drugs.says_intravenous then 'intravenous' end
        ) as route_name,
        coalesce(routes.manner, case when drugs.says_single_dose then 'at_once' end) as manner,
        facts.rate is not null or facts.rate_text is not null as has_rate,
        -- "Epinephrine 1 mg" gives its amount in its name.
        facts.amount is not null or (drugs.mass_unit != '' and not drugs.says_running) is true as has_amount,
        drugs.mass_unit,
        facts.is_total or drugs.says_total is true as is_a_total,
        coalesce(facts.rejection, case
            -- "Vancomycin 1 g, check level first" is a dose all the same.
            when
                drugs.says_no_dose
                and (drugs.mass_unit = '' or drugs.says_running)
                and (facts.amount > 0 and lower(facts.amount_unit) in ('mg', 'g')) is not true
                then 'a reminder or a placeholder, not a dose'
            when drugs.says_as_needed and facts.is_order then 'an order only as needed'
            when
                least(
                    abs(cast(facts.start_minute as bigint) - encounters.admit_minute),
                    abs(cast(facts.start_minute as bigint) - first_stays.start_minute)
                ) >= {{ ten_years() }}
                then 'a time years from the admission'
        end) as refusal,
        facts.end_minute > facts.start_minute + {{ longest }}
        or facts.end_minute > greatest(facts.start_minute, encounters.discharge_minute) + 30 * 1440
        and encounters.discharge_minute is not null as ends_far_off,
        -- A date-only row is known, and ends, at the end of its day.
        case when facts.precision_minutes > 1 then facts.precision_minutes else 0 end as rest_of_day
    from {{ ref('all_intervals') }} as facts
    left join {{ ref('core_encounters') }} as encounters
        on facts.source = encounters.source and facts.encounter_id = encounters.encounter_id
    left join {{ ref('shared_minutes') }} as shared
        on encounters.encounter_key = shared.encounter_key and facts.start_minute = shared.minute
    left join {{ ref('code_concepts') }} as codes on facts.source = codes.source and facts.code = codes.code
    -- An ATC code begins with that of its group, such as J01 for the antibacterials.
    left join {{ ref('code_map') }} as classes
        on
            facts.source = classes.source
            and case when facts.code like 'ATC/%' then substr(facts.code, 1, 7) end = classes.code
    left join {{ ref('drug_map') }} as drugs on facts.name = drugs.name
    left join {{ ref('all_concepts') }} as named on drugs.concept = named.concept
    left join {{ ref('all_concepts') }} as coded on codes.concept = coded.concept
    left join {{ ref('route_map') }} as routes on facts.route = routes.route
    left join first_stays on encounters.encounter_key = first_stays.encounter_key
)

select
    matched.*,
    greatest(known_minute, start_minute + rest_of_day) as start_known_minute,
    case
        when ends_far_off then case when discharge_minute is not null then greatest(start_minute, discharge_minute) end
        when end_minute is not null or is_order or has_rate then end_minute
        -- What has an amount and no rate, or is given at once, is not still running.
        when has_amount or manner = 'at_once' then start_minute
    end as last_minute
from matched
