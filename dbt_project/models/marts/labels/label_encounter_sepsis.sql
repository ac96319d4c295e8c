with episodes as (
    select source, encounter_id, definition, count(*) as episodes
    from {{ ref('sepsis_episodes') }}
    group by source, encounter_id, definition
)

select
    encounters.source,
    encounters.encounter_id,
    labels.definition,
    labels.is_septic,
    labels.reason,
    cast(case when labels.is_septic is not null then coalesce(episodes.episodes, 0) end as integer) as episodes
from {{ ref('clinical_sepsis') }} as labels
inner join {{ ref('core_encounters') }} as encounters on -labels.timeline_key = encounters.encounter_key
left join episodes
    on
        encounters.source = episodes.source
        and encounters.encounter_id = episodes.encounter_id
        and labels.definition = episodes.definition
order by encounters.encounter_key, labels.definition
