{{ config(materialized='sharded') }}

{% set features = concept_features('features_window') %}
{% set timed = features | selectattr('statistic', 'equalto', 'hours_since') | list %}

-- Statistics over the hours up to each row of features_hourly, and scores as they were known then.
with ages as (
    select
        stay_key,
        hour
        {%- for feature in timed %},
            max(case when concept = '{{ feature.concept }}' then hour - last_minute / 60.0 end) as {{ feature.feature }}
        {%- endfor %}
    from (
        select stay_key, concept, last_minute, {{ each_integer('from_hour', 'to_hour') }} as hour
        from {{ ref('latest_observations') }}
        where {{ in_shard() }} and concept in ('{{ timed | map(attribute="concept") | join("', '") }}')
    ) as carried
    group by stay_key, hour
),

sofa as (
    select * from {{ ref('sofa') }} where {{ in_shard() }} and clock = 'known'
),

bedside as (
    select * from {{ ref('bedside_scores') }} where {{ in_shard() }}
)

select
    hourly.source,
    hourly.stay_id,
    hourly.hour,
    {% for feature in features %}
        {% set statistic = feature.statistic.split('_')[0] %}
        {% set column = 'hourly.' ~ feature.concept %}
        {% set hours = feature.window_hours %}
        cast(
            {% if statistic == 'hours' %}
                ages.{{ feature.feature }}
            {% elif statistic == 'change' %}
                {{ column }}_last - lag({{ column }}_last, {{ hours }}) over by_hour
            {% elif statistic == 'count' %}
                count({{ column }}_max) over last_{{ hours }}
            {% else %}
                {{ 'avg' if statistic == 'mean' else statistic }}({{ column }}_{{ statistic }}) over last_{{ hours }}
            {% endif %}
            as float
        ) as {{ feature.feature }},
    {% endfor %}
    cast(hourly.hour as float) as hours_in_icu,
    cast(sofa.sofa as float) as sofa,
    cast(sofa.sofa - min(sofa.sofa) over last_24 as float) as sofa_change_24h,
    {% for component in sofa_components() %}
        cast(sofa.{{ component }} as float) as sofa_{{ component }},
    {% endfor %}
    {% for score in ['news2', 'qsofa', 'sirs'] %}
        cast(bedside.{{ score }} as float) as {{ score }},
    {% endfor %}
    cast(hourly.heart_rate_last / hourly.sbp_last as float) as shock_index,
    hourly.stay_key
from {{ ref('features_hourly') }} as hourly
left join ages on hourly.stay_key = ages.stay_key and hourly.hour = ages.hour
left join sofa on hourly.stay_key = sofa.stay_key and hourly.hour = sofa.hour
left join bedside on hourly.stay_key = bedside.stay_key and hourly.hour = bedside.hour
where {{ in_shard('hourly.stay_key') }}
window
    by_hour as (partition by hourly.stay_key order by hourly.hour)
    {%- for hours in (features | map(attribute='window_hours') | select | list + [24]) | unique %},
        last_{{ hours }} as (partition by hourly.stay_key order by hourly.hour rows {{ hours - 1 }} preceding)
    {%- endfor %}
