{{ config(enabled=adapter_enabled('eicu')) }}

with stays as (
    select * from {{ ref('stg_eicu__patient') }}
),

{% for field, table, column in [
    ('admitted_from', 'patient', 'admit_source'),
    ('admission_urgency', 'admissiondx', 'path'),
    ('admission_service', 'admissiondx', 'path'),
] %}
    {{ field }} as (
        {{ eicu_meanings(field, ref('stg_eicu__' ~ table), column) }}
    ),
{% endfor %}

conditions as (
    select distinct paths.path, terms.meaning
    from (select distinct path from {{ ref('stg_eicu__pasthistory') }}) as paths
    inner join {{ ref('eicu_terms') }} as terms on lower(paths.path) like terms.pattern
    where terms.field = 'history'
),

attributes as (
    -- eICU's diagnoses are entered during the stay, not coded after it.
    select
        diagnoses.stay_id,
        coalesce(listed.code_system, 'icd9') as name,
        cast(case diagnoses.priority when 'primary' then 1 when 'major' then 2 else 3 end as double) as value,
        listed.code as value_text,
        diagnoses.known_offset,
        'diagnosis' as origin,
        diagnoses.row_id,
        coalesce(listed.part, 1) as part,
        case when coalesce(listed.code, '') = '' then 'no diagnosis code' end as rejection
    from {{ ref('stg_eicu__diagnosis') }} as diagnoses
    left join {{ ref('eicu_diagnosis_codes') }} as listed on diagnoses.codes = listed.codes

    {% for table, name in [('pasthistory', 'past_history'), ('admissiondx', 'admission_diagnosis')] %}
        union all

        select stay_id, '{{ name }}', null, path, known_offset, '{{ table }}', row_id, 1, null
        from {{ ref('stg_eicu__' ~ table) }}
    {% endfor %}

    union all

    select stay_id, 'history', null, conditions.meaning, known_offset, 'pasthistory', row_id, 2, null
    from {{ ref('stg_eicu__pasthistory') }} as history
    inner join conditions on history.path = conditions.path

    {% for name in ['admission_urgency', 'admission_service'] %}
        union all

        select stay_id, '{{ name }}', null, terms.meaning, known_offset, 'admissiondx', row_id, 2, null
        from {{ ref('stg_eicu__admissiondx') }}
        inner join {{ name }} as terms on path = terms.term
    {% endfor %}

    union all

    select stay_id, 'admitted_from', null, admitted_from.meaning, 0, 'patient', null, 2, null
    from stays
    inner join admitted_from on stays.admit_source = admitted_from.term

    union all

    select stay_id, 'discharged_to', null, places.meaning, null, 'patient', null, 2, null
    from stays
    inner join ({{ eicu_meanings('discharged_to', 'stays', 'discharge_location') }}) as places
        on stays.discharge_location = places.term

    {% for column in ['beds', 'teaching', 'region'] %}
        union all

        select stays.stay_id, 'hospital_{{ column }}', null, hospitals.{{ column }}, 0, 'hospital', null, 2, null
        from stays
        inner join {{ ref('stg_eicu__hospital') }} as hospitals on stays.site = hospitals.site
        where hospitals.{{ column }} is not null
    {% endfor %}

    -- A stay has a row for each APACHE version, and neither is known before discharge.
    {% for column in ['score', 'physiology', 'icu_risk', 'hospital_risk'] %}
        union all

        select
            stay_id,
            concat('baseline:apache_', version, '{{ "_" ~ column if not loop.first }}'),  -- noqa: LT05
            {{ column }},
            null,
            null,
            'apachepatientresult',
            row_id,
            {{ 1 if loop.first else 2 }},
            case when {{ column }} is null then 'no value' end
        from {{ ref('stg_eicu__apachepatientresult') }}
    {% endfor %}
)

select
    'eicu' as source,
    stays.encounter_id,
    attributes.stay_id,
    attributes.name,
    attributes.value,
    attributes.value_text,
    stays.start_minute + attributes.known_offset as known_minute,
    attributes.origin,
    attributes.row_id,
    attributes.part,
    attributes.rejection
from attributes
left join stays on attributes.stay_id = stays.stay_id
