{{ config(materialized='sharded') }}

{% set parts = sofa2_components() %}
{% set names = ['sofa2__kidney_by_blood'] %}
{% for part in parts %}
    {% do names.append('sofa2_' ~ part) %}
{% endfor %}

-- SOFA-2 as it happened, in each stay's first day and in the hours that a suspicion can reach. It costs too much to
-- store for every hour, which `scores_hourly` computes when asked.
with windows as (
    select
        suspicions.timeline_key,
        min(suspicions.suspicion_minute - 60 * definitions.hours_before) as from_minute,
        max(suspicions.suspicion_minute + 60 * definitions.hours_after) as to_minute
    from {{ ref('suspected_infections') }} as suspicions
    inner join {{ ref('all_sepsis_definitions') }} as definitions on suspicions.definition = definitions.definition
    where definitions.organ_failure = 'sofa2' and {{ in_shard_of_timelines('suspicions.timeline_key') }}
    group by suspicions.timeline_key
),

-- An admission takes each hour from the timeline that gave it its SOFA: a stay, or else its own.
admission_hours as (
    select hours.timeline_key, hours.hour, hours.minute, hours.scored_key, hours.scored_minute
    from {{ ref('admission_sofa') }} as hours
    inner join windows on hours.timeline_key = windows.timeline_key
    where hours.minute between windows.from_minute and windows.to_minute
),

needs as (
    select hours.stay_key as timeline_key, 60 * hours.first_hour as first_minute, greatest(
        1440, 60 * least(hours.last_hour, {{ hour_of('coalesce(windows.to_minute, 0)') }})
    ) as last_minute
    from (
        select stay_key, min(hour) as first_hour, max(hour) as last_hour
        from {{ ref('sofa_inputs') }}
        where {{ in_shard() }} and hour is not null
        group by stay_key
    ) as hours
    left join windows on hours.stay_key = windows.timeline_key

    union all

    select scored_key, case when scored_key < 0 then min(scored_minute) - 1380 end, max(scored_minute)
    from admission_hours
    group by scored_key
),

scored_spans as (
    select timeline_key, min(first_minute) as first_minute, max(last_minute) as last_minute
    from needs
    group by timeline_key
),

-- A ward's chart seldom holds all the urine, so there it is left out.
scores as (
    select
        timeline_key,
        minute
        {%- for part in parts %},
            cast(
                {{ 'case when timeline_key < 0 then sofa2__kidney_by_blood else sofa2_kidney end'
                    if part == 'kidney' else 'sofa2_' ~ part }} as integer
            ) as {{ part }}
        {%- endfor %}
    from ({{ scores_of(names, 'select * from scored_spans', is_grid=true, clock='event') }}) as features
),

hours as (
    select timeline_key, cast(minute / 60 as integer) as hour, minute, {{ parts | join(', ') }}
    from scores
    where timeline_key > 0

    union all

    select hours.timeline_key, hours.hour, hours.minute, scores.{{ parts | join(', scores.') }}
    from admission_hours as hours
    inner join scores on hours.scored_key = scores.timeline_key and hours.scored_minute = scores.minute
)

select hours.*, {{ total_of(parts) }} as sofa2
from hours
