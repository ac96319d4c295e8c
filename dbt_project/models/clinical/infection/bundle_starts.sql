{% set sirs = {
    'temperature': "concept = 'temperature' and (value > 38.3 or value < 36)",
    'heart_rate': "concept = 'heart_rate' and value > 90",
    'resp_rate': "concept = 'resp_rate' and value > 20",
    'white_cells': "(concept = 'wbc' and (value > 12 or value < 4)) or (concept = 'bands' and value > 10)",
} %}
{% set vitals = "('temperature', 'heart_rate', 'resp_rate', 'sbp', 'map', 'ventilation')" %}

-- Time zero of each bundle, on the encounter's clock. For the hour-1 bundle it is the suspicion. For SEP-1 it is the
-- first minute of the day from then on with two SIRS criteria and an organ dysfunction in the last 6 hours.
with suspicions as (
    select distinct encounter_key, zero_minute + suspicion_minute as suspicion_minute
    from ({{ with_zero_minute('sepsis_episodes') }}) as episodes
),

-- A laboratory result counts from its report.
findings as (
    select
        encounter_key,
        concept,
        case when concept in {{ vitals }} then event_minute else known_minute end as minute,
        case
            {% for sign, rule in sirs.items() %}
                when {{ rule }} then '{{ sign }}'
            {% endfor %}
            when
                {{ is_low_pressure() }}
                or (concept in ('creatinine', 'bilirubin', 'lactate') and value > 2)
                or (concept = 'platelets' and value < 100)
                or (concept = 'inr' and value > 1.5)
                or (concept = 'ptt' and value > 60)
                or (concept = 'ventilation' and value > 0)
                then 'organ'
        end as sign
    from {{ ref('encounter_facts') }}
    where
        concept in (
            'temperature', 'heart_rate', 'resp_rate', 'wbc', 'bands', 'sbp', 'map', 'creatinine', 'bilirubin',
            'lactate', 'platelets', 'inr', 'ptt', 'ventilation'
        )
        and coalesce(only_clock, 'event') = 'event'
),

-- A sign lasts 6 hours, so its first and last finding of any 6 hours stand for those between. A monitor gives hundreds.
spells as (
    select
        encounter_key,
        sign,
        concept = 'ventilation' as is_ventilation,
        min(minute) as first_minute,
        max(minute) as last_minute
    from findings
    where sign is not null
    group by
        encounter_key, sign, concept = 'ventilation',
        case when concept = 'ventilation' then minute else floor(minute / 360e0) end
),

nearby as (
    select suspicions.encounter_key, suspicions.suspicion_minute, ends.is_ventilation, ends.minute, ends.sign
    from suspicions
    inner join (
        select encounter_key, sign, is_ventilation, first_minute as minute from spells
        union all
        select encounter_key, sign, is_ventilation, last_minute from spells where last_minute > first_minute
    ) as ends on suspicions.encounter_key = ends.encounter_key
    where
        ends.minute - suspicions.suspicion_minute
        between case when ends.is_ventilation then -1440 else -360 end and 1440
),

signs as (
    select encounter_key, suspicion_minute, minute, sign from nearby where not is_ventilation

    union all

    -- Only the start of ventilation is a dysfunction.
    select encounter_key, suspicion_minute, min(minute), 'organ'
    from nearby
    where is_ventilation
    group by encounter_key, suspicion_minute

    union all

    select encounter_key, suspicion_minute, suspicion_minute, 'infection' from suspicions
),

counted as (
    select
        encounter_key,
        suspicion_minute,
        minute,
        {% for sign in sirs %}
            max(cast(sign = '{{ sign }}' as integer)) over last_hours {{ '+' if not loop.last }}
        {% endfor %} as sirs,
        max(sign = 'organ') over last_hours as has_dysfunction
    from signs
    window last_hours as (partition by encounter_key, suspicion_minute order by minute range 360 preceding)
)

select encounter_key, suspicion_minute, 'hour1' as bundle, suspicion_minute as zero_minute from suspicions

union all

select encounter_key, suspicion_minute, 'sep1', min(minute)
from counted
where minute >= suspicion_minute and sirs >= 2 and has_dysfunction
group by encounter_key, suspicion_minute
