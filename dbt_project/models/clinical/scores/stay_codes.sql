-- An encounter's diagnosis codes, procedure codes and past history, once for each of its stays.
select
    stays.stay_key,
    attributes.name as code_system,
    attributes.value_text as code,
    attributes.name in ('icd9', 'icd10') and coalesce(attributes.value = 1, false) as is_principal,
    attributes.origin,
    attributes.row_id
from {{ ref('core_attributes') }} as attributes
inner join {{ ref('core_stays') }} as stays
    on attributes.encounter_key = stays.encounter_key and coalesce(attributes.stay_key, stays.stay_key) = stays.stay_key
where
    attributes.name in ('icd9', 'icd10', 'icd9_procedure', 'icd10_procedure', 'history')
    and attributes.value_text is not null
