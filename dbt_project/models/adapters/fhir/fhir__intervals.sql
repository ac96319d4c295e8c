{{ config(enabled=adapter_enabled('fhir'), materialized='table') }}

with codes as (
    select * from {{ ref('fhir_codes') }}
),

products as (
    select products.*, codes.code, codes.concept
    from {{ fhir_resources('Medication') }} as products
    left join codes on products.source = codes.source and products.codes = codes.codes
    where products.refusal is null
),

ingredients as (
    select
        parts.source,
        parts.row_id,
        parts.part,
        coalesce(parts.name, items.name) as name,
        coalesce(parts.code, items.code) as code,
        concepts.kind
    from products as parts
    left join {{ fhir_targets('(select * from products where part = 1)') }} as items
        on parts.source = items.source and parts.target = items.target_key
    left join {{ ref('all_concepts') }} as concepts on coalesce(parts.concept, items.concept) = concepts.concept
),

-- A mixture with no name of its own has its ingredients'. Its code is that of its drug, before that of its carrier.
recipes as (
    select
        source,
        row_id,
        coalesce(max(case when part = 1 then name end), nullif(concat_ws(
            ' + '
            {%- for part in [2, 3, 4, 5] %},
                max(case when part = {{ part }} then name end)
            {%- endfor %}
        ), '')) as name,
        min_by(code, case
            when code is not null
                then part + case when kind is null then 2000 when kind = 'amount' then 1000 else 0 end
        end) as code
    from ingredients
    group by source, row_id
),

medications as (
    select keyed.source, keyed.target_key, recipes.name, recipes.code
    from {{ fhir_targets('(select * from products where part = 1)') }} as keyed
    inner join recipes on keyed.source = recipes.source and keyed.row_id = recipes.row_id
),

-- A local code with no name may be a Medication's identifier.
entries as (
    {% for type in ['MedicationRequest', 'MedicationAdministration', 'Procedure'] %}
        select
            entries.*,
            coalesce(codes.code, medications.code) as code,
            coalesce(medications.name, entries.name, case when codes.vocabulary = 'name' then codes.bare_code end)
                as label,
            coalesce(entries.coded_route, entries.route) as given_route,
            codes.is_known,
            case when codes.vocabulary = 'MIMIC-IV' then codes.bare_code end as mimic_item,
            entries.target is not null and medications.target_key is null as is_dangling
        from {{ fhir_facts(fhir_resources(type)) }} as entries
        left join codes on entries.source = codes.source and entries.codes = codes.codes
        left join medications
            on
                entries.source = medications.source
                and coalesce(entries.target, case when entries.name is null then md5(entries.codes) end)
                    = medications.target_key
        {% if type == 'Procedure' %}
            where (codes.vocabulary like 'icd%') is not true
        {% endif %}
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

-- A dose takes what it does not say from its order.
completed as (
    select
        entries.*,
        coalesce(entries.label, orders.label) as full_label,
        coalesce(case when entries.label is null and entries.is_known is not true then orders.code end, entries.code)
            as full_code,
        coalesce(entries.given_route, orders.given_route) as full_route,
        stays.visit_id is not null as is_in_mimic_stay,
        entries.is_dangling and coalesce(entries.label, orders.label, orders.code) is null as is_unnamed
    from entries
    left join {{ fhir_targets("(select * from entries where resource_type = 'MedicationRequest' and part = 1)") }}
        as orders
        on entries.source = orders.source and entries.parent = orders.target_key
    left join (select * from {{ ref('fhir_visits') }} where is_icu_stay) as stays
        on
            entries.source = stays.source
            and entries.encounter_id = stays.encounter_id
            and entries.start_at >= stays.start_minute
            and entries.start_at < stays.end_minute
),

totals as (
    {{ mimic_total_codes() }}
)

select
    completed.source,
    completed.encounter_id,
    case
        -- Every volume that MIMIC's ICU charts counts toward the balance, whatever its item.
        when mimic_item is not null and not is_known and (lower(unit) in ('ml', 'l') or lower(rate_unit) like 'ml/%')
            then 'other_input'
        else full_code
    end as code,
    case
        when is_unnamed then {{ missing_medication() }}
        when mimic_item is null and resource_type != 'Procedure' then full_label
    end as name,
    full_label as label,
    start_at as start_minute,
    -- The contract has both days of a dated row by their starts.
    coalesce(
        end_at + case when end_precision_minutes > precision_minutes then 1440 else 0 end,
        case when course = 'over' then start_at end
    ) as end_minute,
    known_at as known_minute,
    precision_minutes,
    rate,
    rate_unit,
    value as amount,
    unit as amount_unit,
    case when mimic_item is null or is_known then full_route end as route,
    resource_type = 'MedicationRequest' as is_order,
    totals.code is not null as is_total,
    case when resource_type = 'MedicationAdministration' then id end as item,
    resource_type as origin,
    row_id,
    -- A drug that cannot be named leaves the labels in doubt, and `other_rows` counts it.
    case when is_unnamed and part = 1 then 0 else part end as part,
    coalesce(rejection, case
        -- MIMIC records what runs into a vein twice: among the ICU's inputs, and among the hospital's doses.
        when
            resource_type = 'MedicationAdministration'
            and mimic_item is null
            and coalesce(lower(full_route) like 'iv%', lower(unit) = 'ml')
            and is_in_mimic_stay
            then 'repeats another row'
    end) as rejection
from completed
left join totals on completed.mimic_item = totals.code
