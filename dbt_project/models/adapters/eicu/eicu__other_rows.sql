{{ config(enabled=adapter_enabled('eicu')) }}

select
    'eicu' as source,
    'hospital' as origin,
    'kept' as status,
    'describes a hospital' as reason,
    count(*) as raw_rows
from {{ ref('stg_eicu__hospital') }}

{% for table, measurements in eicu_monitor_measurements().items() %}
    union all

    select 'eicu', '{{ table }}', 'unmapped', 'holds no measurement that is a concept', count(*)
    from {{ ref('stg_eicu__' ~ table) }}
    where coalesce({{ measurements | join(', ') }}) is null
{% endfor %}
