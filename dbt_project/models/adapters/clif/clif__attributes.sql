{{ config(enabled=adapter_enabled('clif')) }}

select
    source,
    hospitalization_id as encounter_id,
    cast(null as string) as stay_id,
    case when diagnosis_code_format like '%9%' then 'icd9' else 'icd10' end as name,
    coalesce(diagnosis_rank, case when diagnosis_primary then 1 end) as value,
    diagnosis_code as value_text,
    cast(null as integer) as known_minute,
    'hospital_diagnosis' as origin,
    row_id,
    1 as part,
    case
        when diagnosis_code is null then 'no value'
        when coalesce(regexp_extract(upper(diagnosis_code_format), '^(ICD.?(9|10))', 1), '') = ''
            then 'a code that is neither ICD-9 nor ICD-10'
    end as rejection
from {{ source('clif', 'hospital_diagnosis') }}

union all

select
    source, hospitalization_id, null,
    case when upper(procedure_code_format) like 'ICD%10%' then 'icd10_procedure' else lower(procedure_code_format) end,
    null, procedure_code, null, 'patient_procedures', row_id, 1,
    case when procedure_code is null or procedure_code_format is null then 'no value' end
from {{ source('clif', 'patient_procedures') }}

union all

select
    source, hospitalization_id, stay_id, name, value, value_text, {{ minutes('known_dttm') }},
    'sepsismart_attributes', row_id, 1, null
from {{ source('clif', 'sepsismart_attributes') }}

{% for name, text, known_minute in [
    ('admission_urgency', "case admission_type when 'elective' then 'elective' when 'ed' then 'emergency' end", 'admit_minute'),
    ('admitted_from', "case admission_type when 'ed' then 'emergency_room' end", 'admit_minute'),
    ('discharged_to', "case
        when discharge_category in ('home', 'hospice') then discharge_category
        when discharge_category = 'acute care hospital' then 'acute_hospital'
        when not says_died then 'other'
    end", 'null'),
] %}
    union all

    select
        source, encounter_id, null, '{{ name }}', null, {{ text }}, {{ known_minute }},
        'hospitalization', row_id, 2, null
    from {{ ref('clif_admissions') }}
    where rejection is null and {{ text }} is not null
{% endfor %}
