{{ config(alias='attributes') }}

select
    attributes.source,
    encounters.encounter_key,
    stays.stay_key,
    attributes.name,
    attributes.value,
    case
        when attributes.name like 'icd%' then upper(replace(trim(attributes.value_text), '.', ''))
        else attributes.value_text
    end as value_text,
    attributes.known_minute,
    attributes.origin,
    attributes.row_id,
    attributes.part
from {{ ref('all_attributes') }} as attributes
inner join {{ ref('core_encounters') }} as encounters
    on attributes.source = encounters.source and attributes.encounter_id = encounters.encounter_id
left join {{ ref('core_stays') }} as stays
    on attributes.source = stays.source and attributes.stay_id = stays.stay_id
where attributes.rejection is null and (attributes.stay_id is null or stays.stay_key is not null)
