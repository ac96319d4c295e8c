{{ union_adapters('stays', {
    'source': ['string', none],
    'stay_id': ['string', none],
    'encounter_id': ['string', none],
    'start_minute': ['integer', none],
    'end_minute': ['integer', 'null'],
    'first_hour': ['integer', '1'],
    'is_timed': ['boolean', 'true'],
    'age_years': ['double', 'null'],
    'sex': ['string', 'null'],
    'care_unit': ['string', 'null'],
    'setting': ['string', 'null'],
}) }}
