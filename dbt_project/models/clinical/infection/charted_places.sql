{{ config(materialized='ephemeral') }}

-- What each encounter's hospital records, as far as the bundles need it. Many chart doses and fluids in the ICU alone,
-- and a stray row elsewhere is no feed.
with doses as (
    select
        drugs.encounter_key,
        drugs.class,
        drugs.start_minute < encounters.admit_minute as is_before_admission,
        not exists (
            select 1 from {{ ref('stay_spans') }} as stays
            where
                stays.encounter_key = drugs.encounter_key
                and drugs.start_minute - stays.start_minute between -60 and 60 * stays.last_hour + 60
        ) as is_outside_stays
    from {{ ref('treatments_given') }} as drugs
    inner join {{ ref('core_encounters') }} as encounters on drugs.encounter_key = encounters.encounter_key
    where not drugs.is_order
),

evidence as (
    select encounter_key, 'early_doses' as kind from doses where class = 'antibiotic' and is_before_admission
    union distinct
    select encounter_key, 'ward_fluids' from doses where class = 'crystalloid' and is_outside_stays
    union distinct
    select encounter_key, 'fluids' from doses where class = 'crystalloid'
    union distinct
    select encounter_key, 'lactate' from {{ ref('core_observations') }} where concept = 'lactate'
    union distinct
    select -timeline_key, 'blood_cultures' from {{ ref('culture_draws') }} where timeline_key < 0 and is_blood
    union distinct
    select -timeline_key, 'early_cultures' from {{ ref('culture_draws') }} where timeline_key < 0 and latest_minute < 0
),

sites as (
    select
        encounters.source,
        encounters.site,
        count(distinct encounters.encounter_key) as admissions
        {%- for kind in ['early_doses', 'early_cultures', 'ward_fluids', 'fluids', 'lactate', 'blood_cultures'] %},
            count(case when evidence.kind = '{{ kind }}' then 1 end) as with_{{ kind }}
        {%- endfor %}
    from {{ ref('core_encounters') }} as encounters
    left join evidence on encounters.encounter_key = evidence.encounter_key
    group by encounters.source, encounters.site
)

select
    encounters.encounter_key,
    encounters.admit_minute,
    sites.with_early_cultures >= 20 and sites.with_early_doses < 0.05 * sites.with_early_cultures as lacks_early_doses,
    sites.with_ward_fluids > 0.1 * sites.admissions as has_ward_fluids,
    sites.with_fluids > 0 as has_fluids,
    sites.with_lactate > 0 as has_lactate,
    sites.with_blood_cultures > 0 as has_blood_cultures
from {{ ref('core_encounters') }} as encounters
inner join sites on encounters.source = sites.source and encounters.site = sites.site
