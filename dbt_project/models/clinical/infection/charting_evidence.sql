-- What each encounter's rows show of how its hospital charts.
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
)

select encounter_key, 'early_doses' as kind from doses where class = 'antibiotic' and is_before_admission
union distinct
select encounter_key, 'ward_fluids' from doses where class = 'crystalloid' and is_outside_stays
union distinct
select encounter_key, 'fluids' from doses where class = 'crystalloid'
union distinct
select encounter_key, concept from {{ ref('core_observations') }}
where (concept = 'lactate' or (concept = 'culture_positive' and value is not null)) and encounter_key is not null
union distinct
select -timeline_key, 'blood_cultures' from {{ ref('culture_draws') }} where timeline_key < 0 and is_blood
union distinct
select -timeline_key, 'early_cultures' from {{ ref('culture_draws') }} where timeline_key < 0 and latest_minute < 0
union distinct
select encounter_key, 'reports' from {{ ref('laboratory_rows') }} where organism_name is not null
