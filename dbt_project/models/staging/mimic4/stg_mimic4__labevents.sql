{{ config(enabled=adapter_enabled('mimic4')) }}

select
    labevent_id as row_id,
    subject_id as patient_id,
    hadm_id as encounter_id,
    specimen_id,
    itemid as code,
    {{ minutes('charttime') }} as event_minute,
    {{ minutes('storetime') }} as store_minute,
    -- De-identification blanks some text to ___, and a result past its limit of detection is a comment.
    coalesce(
        nullif(value, '___'), nullif(regexp_extract(comments, '^([<>]=?[0-9]*[.]?[0-9]+)', 1), '')
    ) as value_text,
    valuenum as value,
    valueuom as unit
from {{ extract('mimic4', 'labevents') }}
