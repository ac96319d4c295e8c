{{ config(enabled=adapter_enabled('mimic4')) }}

-- The doses of orders that do not show what was given: an antibiotic or a steroid only as needed, and any
-- antipsychotic. The ICU's own chart has the infusions and the fluids.
with drugs as (
    select names.drug, patterns.concept
    from (select distinct drug, {{ words_of('drug') }} as words from {{ ref('stg_mimic4__prescriptions') }}) as names
    inner join {{ ref('all_drug_names') }} as patterns
        on {{ name_matches('names.drug', 'names.words', 'patterns.pattern') }}
    where patterns.concept in ('antibiotic', 'steroid', 'delirium_drug')
),

orders as (
    select pharmacy_id, min(encounter_id) as encounter_id, min(drug) as drug, min(route) as route
    from {{ ref('stg_mimic4__prescriptions') }}
    where
        drug in (select drug from drugs where concept = 'delirium_drug')
        or (
            drug in (select drug from drugs)
            and pharmacy_id in (select pharmacy_id from {{ ref('stg_mimic4__pharmacy') }} where is_as_needed)
        )
    group by pharmacy_id
)

select
    doses.row_id,
    orders.encounter_id,
    {{ minutes('doses.charttime') }} as event_minute,
    {{ minutes('doses.storetime') }} as store_minute,
    orders.drug,
    orders.route
from {{ source('mimic4', 'emar') }} as doses
inner join orders on doses.pharmacy_id = orders.pharmacy_id
where lower(doses.event_txt) like '%administered%' and lower(doses.event_txt) not like 'not %'
