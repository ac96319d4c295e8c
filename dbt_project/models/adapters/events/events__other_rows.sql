{{ config(enabled=adapter_enabled('events')) }}

select
    source,
    'codes' as origin,
    'kept' as status,
    'maps a code to a concept' as reason,
    count(*) as raw_rows
from {{ source('events', 'codes') }}
group by source

{% for table in ['encounters', 'outcomes'] %}
    union all

    select source, '{{ table }}', 'kept', 'a further row of the same encounter', cast(sum(counted) as bigint)
    from (
        select source, 1 as counted from {{ source('events', table) }}
        union all
        select source, -1 as counted from {{ ref('events__' ~ table) }}
    ) as counts
    group by source
{% endfor %}
