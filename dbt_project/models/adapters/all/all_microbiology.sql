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
