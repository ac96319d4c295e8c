{{ config(enabled=adapter_enabled('eicu')) }}

select
    physicalexamid as row_id,
    patientunitstayid as stay_id,
    physicalexamoffset as event_offset,
    'exam:' || replace(physicalexampath, 'notes/Progress Notes/Physical Exam/Physical Exam/', '') as code,
    physicalexamtext as value_text
from {{ source('eicu', 'physicalexam') }}
