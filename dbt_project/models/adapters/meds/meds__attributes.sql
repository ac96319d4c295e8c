{{ config(enabled=adapter_enabled('meds'), materialized='table') }}

-- A billing code is known at discharge, whatever time it bears. Any other attribute is ATTRIBUTE//NAME//TEXT.
select
    source,
    found_encounter_id as encounter_id,
    case when role = 'attribute' then stay_id end as stay_id,
    case when role = 'attribute' then second_part else role end as name,
    value,
    case
        when role = 'attribute' then coalesce(value_text, third_part)
        else coalesce(fourth_part, split_part(standard_code, '/', 2))
    end as value_text,
    known_minute,
    'events' as origin,
    row_id,
    1 as part
from {{ ref('meds_placed_events') }}
where role like 'icd%' or role = 'attribute'

union all

select source, encounter_id, null, 'discharged_to', null, discharged_to, null, 'events', row_id, 2
from {{ ref('meds_admissions') }}
where rejection is null and discharged_to in ('home', 'hospice', 'acute_hospital', 'other')

{% for name, field, default in [
    ('admission_urgency', 'admission_type', 'emergency'), ('admitted_from', 'admission_location', 'other')
] %}
    union all

    select
        admissions.source, admissions.encounter_id, null, '{{ name }}', null, coalesce(terms.meaning, '{{ default }}'),
        admissions.admit_minute, 'events', admissions.row_id, 2
    from {{ ref('meds_admissions') }} as admissions
    left join {{ ref('mimic_terms') }} as terms
        on terms.field = '{{ field }}' and upper(admissions.{{ field }}) = terms.term
    where admissions.is_mimic and admissions.rejection is null and admissions.{{ field }} is not null
{% endfor %}
