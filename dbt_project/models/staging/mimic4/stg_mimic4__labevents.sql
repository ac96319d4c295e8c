{{ config(enabled=adapter_enabled('mimic4'), schema='adapters', materialized=read_anew()) }}

select
    labs.labevent_id as row_id,
    labs.subject_id as patient_id,
    labs.hadm_id as encounter_id,
    labs.specimen_id,
    coalesce(renumbered.code, labs.itemid) as code,
    {{ minutes('labs.charttime') }} as event_minute,
    {{ minutes('labs.storetime') }} as store_minute,
    -- De-identification blanks some text to ___, and a result past its limit of detection is a comment.
    coalesce(
        nullif({{ mimic_limit_as_sign('labs.value') }}, '___'),
        nullif(regexp_extract({{ mimic_limit_as_sign('labs.comments') }}, '^([<>]=?[0-9]*[.]?[0-9]+)', 1), '')
    ) as value_text,
    labs.valuenum as value,
    labs.valueuom as unit
from {{ source('mimic4', 'labevents') }} as labs
left join {{ ref('stg_mimic4__renumbered_labs') }} as renumbered on labs.itemid = renumbered.itemid
