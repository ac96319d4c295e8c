{{ config(enabled=sepsismart.adapter_enabled('hospital')) }}

-- With no known_minute, a code counts as known at discharge, and is never a feature.
select
    'hospital' as source,
    visit_id as encounter_id,
    'icd10' as name,
    icd10 as value_text,
    'diagnoses' as origin,
    row_id
from {{ sepsismart.extract('hospital', 'diagnoses') }}
