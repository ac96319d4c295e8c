{{ config(materialized='sharded') }}

-- Each suspected infection with the first organ failure in its own window, if there is one.
with suspicions as (
    select
        suspicions.*,
        definitions.organ_failure,
        definitions.sofa_points,
        definitions.onset,
        suspicions.suspicion_minute - 60 * definitions.hours_before as from_minute,
        suspicions.suspicion_minute + 60 * definitions.hours_after as to_minute
    from {{ ref('suspected_infections') }} as suspicions
    inner join {{ ref('all_sepsis_definitions') }} as definitions on suspicions.definition = definitions.definition
    where {{ in_shard_of_timelines('suspicions.timeline_key') }}
),

scores as (
    select stay_key as timeline_key, hour, 60 * hour as minute, sofa, carried_sofa
    from {{ ref('sofa') }}
    where {{ in_shard() }} and clock = 'event'

    union all

    select timeline_key, hour, minute, sofa, carried_sofa
    from {{ ref('admission_sofa') }}
    where {{ in_shard_of_timelines() }}
),

-- A rise is measured on `carried_sofa`, in which a part that goes unmeasured keeps its points.
hourly_scores as (
    select
        scores.*,
        min(carried_sofa) over (partition by timeline_key order by hour range 24 preceding) as lowest_of_last_day
    from scores
    where hour is not null
),

window_hours as (
    select
        definition,
        timeline_key,
        suspicion_minute,
        organ_failure,
        sofa_points,
        from_minute,
        to_minute,
        {{ each_integer(hour_of('from_minute'), hour_of('to_minute')) }} as hour
    from suspicions
    where from_minute <= to_minute
),

scored_hours as (
    select
        window_hours.definition,
        window_hours.timeline_key,
        window_hours.suspicion_minute,
        window_hours.organ_failure,
        window_hours.sofa_points,
        hourly_scores.minute,
        case when window_hours.organ_failure = 'threshold' then hourly_scores.sofa else hourly_scores.carried_sofa end
            as sofa,
        hourly_scores.lowest_of_last_day
    from window_hours
    inner join hourly_scores
        on window_hours.timeline_key = hourly_scores.timeline_key and window_hours.hour = hourly_scores.hour
    where
        window_hours.organ_failure in ('threshold', 'rise_within_24h', 'rise')
        and hourly_scores.minute between window_hours.from_minute and window_hours.to_minute
),

candidates as (
    select
        definition,
        timeline_key,
        suspicion_minute,
        sofa_points,
        minute,
        sofa,
        case when organ_failure = 'threshold' then 0 else lowest_of_last_day end as baseline
    from scored_hours
    where organ_failure != 'rise'

    union all

    select
        definition,
        timeline_key,
        suspicion_minute,
        sofa_points,
        minute,
        sofa,
        min(sofa) over (
            partition by definition, timeline_key, suspicion_minute order by minute rows unbounded preceding
        )
    from scored_hours
    where organ_failure = 'rise'

    union all

    select
        window_hours.definition,
        window_hours.timeline_key,
        window_hours.suspicion_minute,
        window_hours.sofa_points,
        sofa2.minute,
        sofa2.sofa2,
        0
    from window_hours
    inner join {{ ref('sofa2') }} as sofa2
        on window_hours.timeline_key = sofa2.timeline_key and window_hours.hour = sofa2.hour
    where
        window_hours.organ_failure = 'sofa2'
        and sofa2.minute between window_hours.from_minute and window_hours.to_minute

    union all

    select
        suspicions.definition,
        suspicions.timeline_key,
        suspicions.suspicion_minute,
        suspicions.sofa_points,
        1440,
        scores.sofa,
        0
    from suspicions
    inner join scores on suspicions.timeline_key = scores.timeline_key and scores.hour is null
    where suspicions.organ_failure = 'first_day'
),

failures as (
    select
        definition,
        timeline_key,
        suspicion_minute,
        min(minute) as organ_failure_minute,
        min_by(sofa, minute) as sofa,
        min_by(baseline, minute) as baseline_sofa
    from candidates
    where sofa - baseline >= sofa_points
    group by definition, timeline_key, suspicion_minute
)

select
    suspicions.definition,
    suspicions.timeline_key,
    suspicions.suspicion_minute,
    suspicions.antibiotic_minute,
    suspicions.culture_minute,
    suspicions.precision_minutes,
    failures.organ_failure_minute,
    failures.sofa,
    failures.baseline_sofa,
    case
        when failures.organ_failure_minute is null then null
        when suspicions.onset = 'later' then greatest(suspicions.suspicion_minute, failures.organ_failure_minute)
        when suspicions.onset = 'earlier' then least(suspicions.suspicion_minute, failures.organ_failure_minute)
        when suspicions.onset = 'organ_failure' then failures.organ_failure_minute
    end as onset_minute,
    case
        when failures.organ_failure_minute is not null
            then greatest(suspicions.confirmed_minute, failures.organ_failure_minute)
    end as confirmed_minute
from suspicions
left join failures
    on
        suspicions.definition = failures.definition
        and suspicions.timeline_key = failures.timeline_key
        and suspicions.suspicion_minute = failures.suspicion_minute
