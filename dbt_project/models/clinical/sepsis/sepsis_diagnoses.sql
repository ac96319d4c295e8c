-- Each diagnosis code that meets a definition.
select distinct stays.stay_key, codes.definition, diagnoses.value_text as code, diagnoses.origin, diagnoses.row_id
from {{ ref('core_attributes') }} as diagnoses
inner join {{ ref('all_sepsis_codes') }} as codes
    on diagnoses.name = codes.code_system and diagnoses.value_text like concat(codes.prefix, '%')
inner join {{ ref('core_stays') }} as stays
    on diagnoses.encounter_key = stays.encounter_key and coalesce(diagnoses.stay_key, stays.stay_key) = stays.stay_key

union all

select angus.stay_key, definitions.definition, angus.code, angus.origin, angus.row_id
from {{ ref('angus') }} as angus
inner join {{ ref('all_sepsis_definitions') }} as definitions on definitions.method = 'angus'
