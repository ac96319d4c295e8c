{{ union_adapters('encounters', {
    'source': ['string', none],
    'encounter_id': ['string', none],
    'patient_id': ['string', none],
    'site': ['string', 'source'],
    'admit_minute': ['integer', 'null'],
    'discharge_minute': ['integer', 'null'],
    'encounter_order': ['bigint', 'null'],
    'age_years': ['double', 'null'],
    'sex': ['string', 'null'],
    'period': ['string', 'null'],
    'admitted_at': [time_types().local, 'null'],
    'time_zone': ['string', 'null'],
}) }}
