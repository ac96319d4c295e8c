{{ config(enabled=adapter_enabled('mimic4')) }}

select
    microevent_id as row_id,
    subject_id as patient_id,
    hadm_id as encounter_id,
    coalesce({{ minutes('charttime') }}, {{ minutes('chartdate') }}) as event_minute,
    case when charttime is null then 1440 else 1 end as precision_minutes,
    coalesce({{ minutes('storetime') }}, {{ minutes('storedate') }} + 1440) as result_minute,
    -- Only its test tells a screening swab from a wound's.
    concat_ws(' | ', spec_type_desc, test_name) as specimen,
    org_name as organism,
    micro_specimen_id as specimen_id,
    ab_name as antibiotic,
    interpretation
from {{ optional_source('mimic4', 'microbiologyevents', {
    'micro_specimen_id': 'string', 'ab_name': 'string', 'interpretation': 'string',
}) }}
