{{ config(enabled=sepsismart.adapter_enabled('hospital')) }}

-- Columns that you have nothing for can be left out, here and in the other tables.
select distinct
    'hospital' as source,
    visit_id as encounter_id,
    patient_id,
    -- Part 2: a raw row is counted once, as a stay.
    'icu_stays' as origin,
    2 as part
from {{ sepsismart.extract('hospital', 'icu_stays') }}
