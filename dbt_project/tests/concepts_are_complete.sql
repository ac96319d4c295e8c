-- A blank setting would silently leave a concept without features, and a repeated one would double its facts.
select concept
from {{ ref('all_concepts') }}
group by concept
having
    count(*) > 1
    or bool_or(
        coalesce(kind, '') not in ('measurement', 'amount', 'state', 'event')
        or concept is null or family is null or unit is null
        or lookback_hours is null or window_level is null
        or (carry_hours is null and kind != 'amount')
    )
