{{ config(materialized='sharded') }}

{% set inputs = sofa_extremes() | list + ['daily_urine'] %}
{% set names = ['carried__sofa'] %}
{% for concept in inputs %}
    {% do names.append('worst__' ~ concept) %}
{% endfor %}

-- The worst values that SOFA scores: of the 24 hours up to each hour as they happened, and of the first day (hour
-- NULL). Hourly scores start up to a day before the stay, so that organ failure present on admission shows as a rise.
with first_facts as (
    select stay_key, min(first_event_minute) as event_minute
    from {{ ref('stay_concepts') }}
    where {{ in_shard() }} and concept in {{ concepts_where('in_scores') }}
    group by stay_key
),

-- Of the empty hours before a stay's first fact, one is enough to rise from.
hours as (
    select
        stays.stay_key,
        greatest(-24, least(stays.first_hour, {{ hour_of('first_facts.event_minute') }}) - 1) as first_hour,
        stays.last_hour
    from {{ ref('stay_spans') }} as stays
    left join first_facts on stays.stay_key = first_facts.stay_key
)

select
    'event' as clock,
    timeline_key as stay_key,
    cast(minute / 60 as integer) as hour,
    {% for concept in inputs %}
        worst__{{ concept }} as {{ concept }},
    {% endfor %}
    cast(carried__sofa as integer) as carried_sofa
from ({{ hourly_features(names, 'hours', clock='event') }}) as features

union all

select
    clock,
    stay_key,
    null as hour,
    {% for concept, extreme in sofa_extremes().items() %}
        {{ concept }}_{{ extreme }},
    {% endfor %}
    daily_urine,
    null as carried_sofa
from {{ ref('first_day_values') }}
where {{ in_shard() }}
