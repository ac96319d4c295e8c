-- Each feed that an encounter's own rows show.
with concept_evidence as (
    select distinct encounter_key, concept from {{ ref('core_observations') }}
    where concept in {{ concepts_where('feed is not null') }} and reason is distinct from {{ only_noted() }}
    union all
    select distinct encounter_key, concept from {{ ref('core_intervals') }} where not is_order
),

evidence as (
    select concept_evidence.encounter_key, concepts.feed
    from concept_evidence
    inner join {{ ref('all_concepts') }} as concepts on concept_evidence.concept = concepts.concept
    where concepts.window_level >= 0
    union all
    -- Any drug shows that the feed is there, whether or not it is a concept of ours.
    select encounters.encounter_key, case when drugs.is_order then 'medications' else 'infusions' end as feed
    from {{ ref('all_intervals') }} as drugs
    inner join {{ ref('core_encounters') }} as encounters
        on drugs.source = encounters.source and drugs.encounter_id = encounters.encounter_id
    where drugs.is_order or drugs.rate is not null or drugs.rate_text is not null
    union all
    select encounter_key, 'diagnoses' as feed from {{ ref('core_attributes') }} where name in ('icd9', 'icd10')
)

select distinct encounter_key, feed from evidence where encounter_key is not null and feed is not null
