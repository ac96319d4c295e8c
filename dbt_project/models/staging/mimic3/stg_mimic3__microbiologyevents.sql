{{ config(enabled=adapter_enabled('mimic3')) }}

select
    row_id,
    hadm_id as encounter_id,
    {{ minutes('chartdate') }} as day_minute,
    {{ minutes('charttime') }} as event_minute,
    spec_type_desc as specimen,
    org_name as organism,
    ab_name as antibiotic,
    interpretation
from {{ optional_source('mimic3', 'microbiologyevents', {'ab_name': 'string', 'interpretation': 'string'}) }}
