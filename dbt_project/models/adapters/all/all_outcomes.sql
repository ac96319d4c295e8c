{{ union_adapters('outcomes', {
    'source': ['string', none],
    'stay_id': ['string', none],
    'died_icu': ['boolean', 'null'],
    'died_hospital': ['boolean', 'null'],
    'death_minute': ['integer', 'null'],
    'death_precision_minutes': ['integer', '1'],
    'followed_minute': ['integer', 'null'],
    'died_28d': ['boolean', 'null'],
    'died_30d': ['boolean', 'null'],
    'reported_sepsis': ['boolean', 'null'],
    'reported_onset_minute': ['integer', 'null'],
    'reported_label_minute': ['integer', 'null'],
}) }}
