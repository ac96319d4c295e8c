{{ config(materialized='sharded') }}

{% set parts = sofa_components() %}
{% set names = {'worst': [], 'carried': []} %}
{% for part in parts %}
    {% do names.worst.append('sofa__renal_by_creatinine' if part == 'renal' else 'sofa_' ~ part) %}
    {% do names.carried.append('carried__renal_by_creatinine' if part == 'renal' else 'carried__' ~ part) %}
{% endfor %}

-- SOFA in each hour of an admission that a suspicion can reach. A stay's own hours are taken as they are, so that an
-- onset in the ICU is that of its label. The others leave out urine, since a ward's chart seldom holds all of it.
with admissions as (
    select * from {{ ref('sepsis_timelines') }}
    where timeline_key < 0 and last_hour is not null and {{ in_shard_of_encounters() }}
),

windows as (
    select distinct
        admissions.timeline_key,
        admissions.encounter_key,
        admissions.start_minute,
        admissions.arrival_minute,
        suspicions.suspicion_minute - 60 * definitions.hours_before as from_minute,
        least(suspicions.suspicion_minute + 60 * definitions.hours_after, 60 * admissions.last_hour) as to_minute
    from {{ ref('suspected_infections') }} as suspicions
    inner join admissions on suspicions.timeline_key = admissions.timeline_key
    inner join {{ ref('all_sepsis_definitions') }} as definitions on suspicions.definition = definitions.definition
),

-- A rise looks back a day, to parts that are carried for two more.
outside_stays as (
    select
        timeline_key,
        60 * {{ hour_of('greatest(min(from_minute) - 73 * 60, min(arrival_minute) - 1500)') }} as first_minute,
        60 * {{ hour_of('max(to_minute)') }} as last_minute
    from windows
    where
        not exists (
            select 1 from {{ ref('stay_spans') }} as stays
            where
                stays.encounter_key = windows.encounter_key
                and stays.start_minute - 1440
                <= windows.start_minute + greatest(windows.from_minute, windows.arrival_minute)
                and stays.start_minute + 60 * stays.last_hour >= windows.start_minute + windows.to_minute
        )
    group by timeline_key
),

scores as (
    select
        timeline_key,
        minute,
        0 as precedence,
        timeline_key as scored_key,
        minute as scored_minute,
        {% for part in parts %}
            cast({{ names.worst[loop.index0] }} as integer) as {{ part }},
        {% endfor %}
        cast({{ total_of(names.worst) }} as integer) as sofa,
        cast({{ total_of(names.carried) }} as integer) as carried_sofa
    from (
        {{ features_of(
            names.worst + names.carried,
            'select timeline_key, first_minute, last_minute from outside_stays where first_minute <= last_minute',
            is_grid=true, clock='event'
        ) }}
    ) as features

    union all

    select
        admissions.timeline_key,
        stays.start_minute - admissions.start_minute + 60 * sofa.hour,
        case when sofa.hour > 0 then 2 else 1 end,
        stays.stay_key,
        60 * sofa.hour,
        sofa.{{ parts | join(', sofa.') }},
        sofa.sofa,
        sofa.carried_sofa
    from {{ ref('sofa') }} as sofa
    inner join {{ ref('stay_spans') }} as stays on sofa.stay_key = stays.stay_key
    inner join admissions on stays.encounter_key = admissions.encounter_key
    where
        sofa.clock = 'event' and sofa.hour is not null and admissions.timeline_key in (select timeline_key from windows)
),

ranked as (
    select
        scores.*,
        row_number() over (
            partition by timeline_key, {{ hour_of('minute') }} order by precedence desc, minute desc, scored_key asc
        ) as choice
    from scores
)

select
    timeline_key, {{ hour_of('minute') }} as hour, minute, {{ parts | join(', ') }}, sofa, carried_sofa,
    scored_key, scored_minute
from ranked
where choice = 1
