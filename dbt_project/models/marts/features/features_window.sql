{{ config(materialized='sharded') }}

{% set features = concept_features('features_window') %}
{% set firsts = features | selectattr('statistic', 'equalto', 'hours_since_first') | list %}
{% set values = {'hours_since': 'hour - cast(last_minute as double) / 60', 'change_previous': 'step'} %}
{% set carried = features | selectattr('statistic', 'in', values) | list %}

-- Statistics over the hours up to each row of features_hourly, and scores as they were known then.
-- Every frame ends at the row itself.
with sofa as (
    select * from {{ ref('sofa') }} where {{ in_shard() }} and clock = 'known'
),

carried_sofa as (
    select * from {{ ref('carried_sofa') }} where {{ in_shard() }} and clock = 'known'
),

latest as (
    select
        stay_key,
        concept,
        from_hour,
        to_hour,
        last_minute,
        cast(value_last - lag(value_last) over (partition by stay_key, concept order by from_hour) as float) as step
    from {{ ref('latest_observations') }}
    where {{ in_shard() }} and concept in {{ concepts_where("kind = 'measurement' and window_level > 0") }}
),

{% for family, members in carried | groupby('family') %}
    {% set concepts = "'" ~ members | map(attribute='concept') | unique | join("', '") ~ "'" %}
    {{ family }}_carried as (
        select
            stay_key,
            hour
            {%- for feature in members %},
                max(case when concept = '{{ feature.concept }}' then cast({{ values[feature.statistic] }} as float) end)
                    as {{ feature.feature }}
            {%- endfor %}
        from (
            select stay_key, concept, last_minute, step, {{ each_integer('from_hour', 'to_hour') }} as hour
            from latest
            where concept in ({{ concepts }})
        ) as spans
        group by stay_key, hour
    ),
{% endfor %}

first_hours as (
    select
        stay_key
        {%- for feature in firsts %},
            min(case when concept = '{{ feature.concept }}' then from_hour end) as {{ feature.feature }}
        {%- endfor %}
    from latest
    where step is null
    group by stay_key
),

-- How much is being measured says how worried the staff are. Laboratory tests are the bundled concepts with a lag.
arrivals as (
    select
        observations.stay_key,
        observations.hour,
        count(case when concepts.family = 'vitals' then 1 end) as vitals,
        count(case when concepts.lag_minutes > 0 then 1 end) as labs
    from {{ ref('hourly_observations') }} as observations
    inner join {{ ref('concepts') }} as concepts on observations.concept = concepts.concept
    where {{ in_shard('observations.stay_key') }} and observations.clock = 'known' and concepts.kind = 'measurement'
    group by observations.stay_key, observations.hour
),

bedside as (
    select * from {{ ref('bedside_scores') }} where {{ in_shard() }}
),

windows as (
    select
        hourly.source,
        hourly.stay_id,
        hourly.hour,
        {% for feature in features if feature not in carried and feature not in firsts %}
            {% set statistic = feature.statistic.split('_')[0] %}
            {% set column = 'hourly.' ~ feature.concept %}
            {% set frame = 'last_' ~ feature.window_hours if feature.window_hours else 'so_far' %}
            cast(
                {% if feature.statistic == 'change_stay' %}
                    {{ column }}_last - avg({{ column }}_mean) over so_far
                {% elif statistic == 'change' %}
                    {{ column }}_last - lag({{ column }}_last, {{ feature.window_hours }}) over by_hour  -- noqa: LT05
                {% elif statistic == 'count' %}
                    count({{ column }}_max) over {{ frame }}
                {% elif statistic == 'share' %}
                    cast(count({{ column }}_max) over so_far as double) / row_number() over by_hour
                {% elif statistic == 'sd' %}
                    {# Whole hundredths add up exactly, in whatever order an engine adds them. #}
                    {% set hundredths = 'round(100 * cast(' ~ column ~ '_mean as double))' %}
                    sqrt(abs(
                        avg({{ hundredths }} * {{ hundredths }}) over {{ frame }}
                        - power(avg({{ hundredths }}) over {{ frame }}, 2)
                    )) / 100
                {% else %}
                    {{ 'avg' if statistic == 'mean' else statistic }}({{ column }}_{{ statistic }}) over {{ frame }}  -- noqa: LT05
                {% endif %}
                as float
            ) as {{ feature.feature }},
        {% endfor %}
        cast(hourly.hour as float) as hours_in_icu,
        cast(row_number() over by_hour as float) as hours_recorded,
        {% for group in ['vitals', 'labs'] %}
            {% for hours in [6, 24] %}
                cast(sum(coalesce(arrivals.{{ group }}, 0)) over last_{{ hours }} as float)
                    as {{ group }}_count_{{ hours }}h,
            {% endfor %}
            cast(avg(coalesce(arrivals.{{ group }}, 0)) over so_far as float) as {{ group }}_per_hour,
        {% endfor %}
        cast(sofa.sofa as float) as sofa,
        cast(carried_sofa.sofa - min(carried_sofa.sofa) over last_24 as float) as sofa_change_24h,
        {% for component in sofa_components() %}
            cast(sofa.{{ component }} as float) as sofa_{{ component }},
        {% endfor %}
        cast(bedside.qsofa as float) as qsofa,
        {% for score in ['news2', 'sirs'] %}
            cast(bedside.{{ score }} as float) as {{ score }},
            {% for hours in [6, 24] %}
                cast(avg(bedside.{{ score }}) over last_{{ hours }} as float) as {{ score }}_mean_{{ hours }}h,
            {% endfor %}
        {% endfor %}
        cast(hourly.heart_rate_last / hourly.sbp_last as float) as shock_index,
        cast(hourly.sbp_last - hourly.dbp_last as float) as pulse_pressure,
        cast(100 * hourly.spo2_last / hourly.fio2_last as float) as sf_ratio,
        cast(hourly.bun_last / hourly.creatinine_last as float) as bun_creatinine_ratio,
        hourly.stay_key
    from {{ ref('features_hourly') }} as hourly
    left join arrivals on hourly.stay_key = arrivals.stay_key and hourly.hour = arrivals.hour
    left join sofa on hourly.stay_key = sofa.stay_key and hourly.hour = sofa.hour
    left join carried_sofa on hourly.stay_key = carried_sofa.stay_key and hourly.hour = carried_sofa.hour
    left join bedside on hourly.stay_key = bedside.stay_key and hourly.hour = bedside.hour
    where {{ in_shard('hourly.stay_key') }}
    window
        by_hour as (partition by hourly.stay_key order by hourly.hour),
        so_far as (partition by hourly.stay_key order by hourly.hour rows unbounded preceding)
        {%- for hours in (features | map(attribute='window_hours') | select | list + [6, 24]) | unique %},
            last_{{ hours }} as (partition by hourly.stay_key order by hourly.hour rows {{ hours - 1 }} preceding)
        {%- endfor %}
)

select
    windows.*,
    {% for feature in carried %}
        {{ feature.family }}_carried.{{ feature.feature }},
    {% endfor %}
    {% for feature in firsts %}
        {% set first = 'first_hours.' ~ feature.feature %}
        cast(case when {{ first }} <= windows.hour then windows.hour - {{ first }} end as float)
            as {{ feature.feature }},
    {% endfor %}
    cast(windows.hour + admission.hours_in_hospital_before_icu as float) as hours_in_hospital
from windows
inner join {{ ref('features_static') }} as admission on windows.stay_key = admission.stay_key
left join first_hours on windows.stay_key = first_hours.stay_key
{% for family, members in carried | groupby('family') %}
    left join {{ family }}_carried
        on windows.stay_key = {{ family }}_carried.stay_key and windows.hour = {{ family }}_carried.hour
{% endfor %}
