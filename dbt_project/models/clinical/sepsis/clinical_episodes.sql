{{ config(materialized='ephemeral') }}

-- An admission's episodes under each clinical definition, on the encounter's clock. After an onset, none other counts
-- for 14 days, which is the CDC's timeframe for a repeat infection.
with failures as (
    select
        definition, timeline_key, suspicion_minute, organ_failure_minute, onset_minute, confirmed_minute,
        precision_minutes, sofa, baseline_sofa, cast(null as string) as organs
    from {{ ref('judged_suspicions') }}

    union all

    select
        definitions.definition,
        spans.timeline_key,
        min(least(events.culture_minute, events.antibiotic_minute) - spans.start_minute),
        min(events.organ_failure_minute - spans.start_minute),
        min(events.onset_minute - spans.start_minute),
        min(events.confirmed_minute - spans.start_minute),
        min(events.precision_minutes),
        null,
        null,
        {{ sorted_list('events.item', ', ') }}
    from {{ ref('ase_criteria') }} as events
    inner join {{ ref('sepsis_timelines') }} as spans on -events.encounter_key = spans.timeline_key
    inner join {{ ref('all_sepsis_definitions') }} as definitions on definitions.method = 'cdc_ase'
    where events.onset_minute is not null
    group by definitions.definition, spans.timeline_key, events.day
),

onsets as (
    select
        suspicions.*,
        coalesce(suspicions.onset_minute, suspicions.suspicion_minute) as began_minute,
        row_number() over (
            partition by
                suspicions.definition, suspicions.timeline_key,
                coalesce(suspicions.onset_minute, suspicions.suspicion_minute)
            order by suspicions.organ_failure_minute, suspicions.suspicion_minute, suspicions.organs
        ) as choice
    from failures as suspicions
    where suspicions.timeline_key < 0 and suspicions.organ_failure_minute is not null
),

beginnings as (
    select
        definition,
        timeline_key,
        {{ spaced_minutes('began_minute', var('repeat_days', 14) | int * 1440) }} as began_minute  -- noqa: PRS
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
    case
        when episodes.organs is not null then episodes.organs
        when definitions.organ_failure = 'sofa2' then {{ failing_organs('sofa2', sofa2_components()) }}
        else {{ failing_organs('scores', sofa_components()) }}
    end as organs,
    case when shocks.shock_minute is not null then true when timelines.has_infusions then false end as has_shock
from episodes
inner join {{ ref('sepsis_timelines') }} as timelines on episodes.timeline_key = timelines.timeline_key
inner join {{ ref('all_sepsis_definitions') }} as definitions on episodes.definition = definitions.definition
left join {{ ref('admission_sofa') }} as scores
    on episodes.timeline_key = scores.timeline_key and episodes.organ_failure_minute = scores.minute
left join {{ ref('sofa2') }} as sofa2
    on episodes.timeline_key = sofa2.timeline_key and episodes.organ_failure_minute = sofa2.minute
left join shocks
    on
        episodes.definition = shocks.definition
        and episodes.timeline_key = shocks.timeline_key
        and episodes.began_minute = shocks.began_minute
where not timelines.is_child
