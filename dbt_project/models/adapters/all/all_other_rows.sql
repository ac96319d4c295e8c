{{ union_adapters('other_rows', {
    'source': ['string', none],
    'origin': ['string', none],
    'status': ['string', none],
    'reason': ['string', none],
    'raw_rows': ['bigint', none],
}, accounted=false) }}
{{ rows_known_later() if var('as_of', none) }}
