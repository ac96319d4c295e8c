{{ union_adapters('attributes', {
    'source': ['string', none],
    'encounter_id': ['string', none],
    'name': ['string', none],
    'stay_id': ['string', 'null'],
    'value': ['double', 'null'],
    'value_text': ['string', 'null'],
    'known_minute': ['integer', 'null'],
}) }}
