{{ config(materialized='sharded') }}

{% set worst = {
    'min': ['gcs', 'ph', 'platelets', 'sbp', 'pao2', 'pf_ratio'],
    'max': ['bilirubin', 'temperature', 'creatinine', 'heart_rate', 'wbc', 'ventilation'],
} %}

-- One row per stay: the worst values within an hour of ICU admission, and any vasopressor in the day before.
select
    stay_key,
    {% for statistic, concepts in worst.items() %}
        {% for concept in concepts %}
            {{ statistic }}(case when concept = '{{ concept }}' and event_minute >= -60 then value end)
                as {{ concept }}_{{ statistic }},
        {% endfor %}
    {% endfor %}
    max(concept = 'vasopressor' and event_minute < 0 and value > 0) as had_vasopressor
from {{ ref('facts') }}
where
    {{ in_shard() }}
    and concept in (
        {% for concept in worst.min + worst.max %}
            '{{ concept }}',
        {% endfor %}
        'vasopressor'
    )
    and event_minute between -1440 and 60
    and coalesce(only_clock, 'event') = 'event'
group by stay_key
