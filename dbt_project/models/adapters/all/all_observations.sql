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
