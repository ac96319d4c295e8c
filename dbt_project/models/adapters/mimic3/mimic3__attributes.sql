{{ config(enabled=adapter_enabled('mimic3')) }}

with terms as (
    select * from {{ ref('mimic_terms') }}
),

attributes as (
    select
        encounter_id,
        'icd9' as name,
        code_rank as value,
        code as value_text,
        cast(null as integer) as known_minute,
        'diagnoses_icd' as origin,
        row_id,
        1 as part
    from {{ ref('stg_mimic3__diagnoses_icd') }}

    union all

    select encounter_id, 'icd9_procedure', null, code, null, 'procedures_icd', row_id, 1
    from {{ ref('stg_mimic3__procedures_icd') }}

    union all

    select
        services.encounter_id,
        'admission_service',
        null,
        coalesce(terms.meaning, 'medical'),
        services.event_minute,
        'services',
        services.row_id,
        1
    from {{ ref('stg_mimic3__services') }} as services
    left join terms on terms.field = 'service' and upper(services.service) = terms.term

    {% for name, field, default in [
        ('admission_urgency', 'admission_type', 'emergency'), ('admitted_from', 'admission_location', 'other')
    ] %}
        union all

        select
            admissions.encounter_id,
            '{{ name }}',
            null,
            coalesce(terms.meaning, '{{ default }}'),
            admissions.admit_minute,
            'admissions',
            null,
            2
        from {{ ref('stg_mimic3__admissions') }} as admissions
        left join terms on terms.field = '{{ field }}' and upper(admissions.{{ field }}) = terms.term
        where admissions.{{ field }} is not null
    {% endfor %}
)

select
    'mimic3' as source,
    attributes.*
from attributes
