{{ config(materialized='ephemeral') }}

-- An admission's episodes under each clinical definition, on the encounter's clock. After an onset, none other counts
-- for 14 days, which is the CDC's timeframe for a repeat infection.
with onsets as (
    select
        suspicions.*,
        coalesce(suspicions.onset_minute, suspicions.suspicion_minute) as began_minute,
        row_number() over (
            partition by
                suspicions.definition, suspicions.timeline_key,
                coalesce(suspicions.onset_minute, suspicions.suspicion_minute)
            order by suspicions.organ_failure_minute, suspicions.suspicion_minute
        ) as choice
    from {{ ref('judged_suspicions') }} as suspicions
    where suspicions.timeline_key < 0 and suspicions.organ_failure_minute is not null
),

beginnings as (
    select
        definition,
        timeline_key,
        {{ spaced_minutes('began_minute', var('repeat_days', 14) | int * 1440) }} as began_minute
    from onsets
    group by definition, timeline_key
),

episodes as (
    select onsets.*
    from onsets
    inner join beginnings
        on
            onsets.definition = beginnings.definition
            and onsets.timeline_key = beginnings.timeline_key
            and onsets.began_minute = beginnings.began_minute
    where onsets.choice = 1
),

shocks as (
    select episodes.definition, episodes.timeline_key, episodes.began_minute, min(shock.shock_minute) as shock_minute
    from episodes
    inner join {{ ref('septic_shock') }} as shock on {{ shock_belongs_to('episodes') }}
    group by episodes.definition, episodes.timeline_key, episodes.began_minute
)

select
    timelines.encounter_key,
    episodes.definition,
    timelines.start_minute + episodes.began_minute as onset_minute,
    timelines.start_minute + episodes.suspicion_minute as suspicion_minute,
    timelines.start_minute + episodes.organ_failure_minute as organ_failure_minute,
    timelines.start_minute + episodes.confirmed_minute as confirmed_minute,
    timelines.start_minute + shocks.shock_minute as shock_minute,
    episodes.precision_minutes,
    episodes.sofa,
    episodes.baseline_sofa,
    nullif(concat_ws(
        ', '
        {%- for part in sofa_components() %},
            case when scores.{{ part }} > 0 then concat('{{ part }} ', scores.{{ part }}) end
        {%- endfor %}
    ), '') as organs,
    case when shocks.shock_minute is not null then true when timelines.has_infusions then false end as has_shock
from episodes
inner join {{ ref('sepsis_timelines') }} as timelines on episodes.timeline_key = timelines.timeline_key
left join {{ ref('admission_sofa') }} as scores
    on episodes.timeline_key = scores.timeline_key and episodes.organ_failure_minute = scores.minute
left join shocks
    on
        episodes.definition = shocks.definition
        and episodes.timeline_key = shocks.timeline_key
        and episodes.began_minute = shocks.began_minute
where not timelines.is_child
