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

cultures as (
    select * from {{ ref('all_microbiology') }}
)

select * from given

-- A row of microbiology shows that a culture was drawn, and perhaps that something grew.
-- What grows on a screen shows carriage, not infection.
{% for code, known_minute, part, condition in [
    ('cultures.concept', 'null', 'cultures.part', 'true'),
    ("'culture_positive'", 'cultures.known_minute', 2, "cultures.has_growth and cultures.concept != 'screen'"),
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
    from cultures
    where {{ condition }}
{% endfor %}
