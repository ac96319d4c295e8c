with given as (
    {{ union_adapters('observations', {
        'source': ['string', none],
        'encounter_id': ['string', none],
        'code': ['string', none],
        'event_minute': ['integer', none],
        'known_minute': ['integer', 'null'],
        'value': ['double', 'null'],
        'value_text': ['string', 'null'],
        'unit': ['string', 'null'],
        'is_unverified': ['boolean', 'false'],
        'item': ['string', 'null'],
        'precision_minutes': ['integer', '1'],
    }) }}
),

{{ culture_meanings(ref('all_microbiology')) }}

select * from given

-- A row of microbiology shows that a culture was drawn, and perhaps that something grew.
{% for code, known_minute, part, condition in [
    ("coalesce(specimens.meaning, 'culture')", 'null', 'cultures.part', 'true'),
    ("'culture_positive'", 'cultures.known_minute', 2, culture_grew('cultures')),
] %}
    union all

    select
        cultures.source,
        cultures.encounter_id,
        {{ code }},
        cultures.event_minute,
        {{ known_minute }},
        1,
        null,
        null,
        false,
        null,
        cultures.precision_minutes,
        cultures.origin,
        cultures.row_id,
        {{ part }},
        cultures.rejection
    from {{ ref('all_microbiology') }} as cultures
    left join specimens on cultures.specimen = specimens.term
    left join no_growth on cultures.organism = no_growth.term
    where {{ condition }}
{% endfor %}
