with given as (
    {{ union_adapters('microbiology', {
        'source': ['string', none],
        'encounter_id': ['string', none],
        'specimen_id': ['string', 'null'],
        'specimen': ['string', none],
        'event_minute': ['integer', none],
        'known_minute': ['integer', 'null'],
        'organism': ['string', 'null'],
        'antibiotic': ['string', 'null'],
        'interpretation': ['string', 'null'],
        'precision_minutes': ['integer', '1'],
    }) }}
),

specimens as (
    {{ term_meanings('culture_terms', 'specimen', 'given', 'specimen') }}
),

no_growth as (
    {{ term_meanings('culture_terms', 'organism', 'given', 'organism') }}
)

select
    given.*,
    coalesce(specimens.meaning, 'culture') as concept,
    given.organism is not null and no_growth.term is null as has_growth
from given
left join specimens on given.specimen = specimens.term
left join no_growth on given.organism = no_growth.term
