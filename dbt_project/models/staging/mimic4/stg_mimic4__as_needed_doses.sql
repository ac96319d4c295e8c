{{ config(enabled=adapter_enabled('mimic4')) }}

-- Only antibiotics and steroids are read from orders. The ICU's own chart has the infusions and the fluids.
with as_needed as (
    select * from {{ ref('stg_mimic4__prescriptions') }}
    where pharmacy_id in (select pharmacy_id from {{ ref('stg_mimic4__pharmacy') }} where is_as_needed)
),

drugs as (
    select names.drug
    from (select distinct drug, {{ words_of('drug') }} as words from as_needed) as names
    inner join {{ ref('all_drug_names') }} as patterns
        on {{ name_matches('names.drug', 'names.words', 'patterns.pattern') }}
    where patterns.concept in ('antibiotic', 'steroid')
),

orders as (
    select pharmacy_id, min(encounter_id) as encounter_id, min(drug) as drug, min(route) as route
    from as_needed
    where drug in (select drug from drugs)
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
