-- One row per timeline and clinical definition, from its earliest episode. It is negative only where
-- the hospital records all that could have made it positive.
with episodes as (
    select
        episodes.*,
        min(confirmed_minute) over (partition by definition, timeline_key) as first_confirmed_minute,
        row_number() over (
            partition by definition, timeline_key
            order by onset_minute nulls last, organ_failure_minute nulls last, suspicion_minute
        ) as choice
    from {{ ref('judged_suspicions') }} as episodes
),

measured as (
    select distinct stay_key as timeline_key
    from {{ ref('sofa') }}
    where clock = 'event' and coalesce({{ sofa_components() | join(', ') }}) is not null

    union all

    select distinct timeline_key
    from {{ ref('admission_sofa') }}
    where coalesce({{ sofa_components() | join(', ') }}) is not null
),

treated as (
    select distinct timeline_key from {{ ref('antibiotics') }}
),

doubted as (
    select definition, timeline_key, min(doubt) as doubt
    from {{ ref('doubtful_suspicions') }}
    group by definition, timeline_key
),

-- An organ that nobody measured counts as sound. One whose every result was lost does not.
lost_inputs as (
    select encounter_key, concept
    from (
        {% for model in ['core_observations', 'core_intervals'] %}
            select encounter_key, concept, status
            from {{ ref(model) }}
            where
                concept in (
                    'pao2'
                    {%- for concept in sofa_extremes() %},
                        '{{ concept }}'
                    {%- endfor %}
                )
                and (status != 'rejected' or reason in {{ unreadable_reasons() }} or reason in {{ untimed_reasons() }})
            {{ 'union all' if not loop.last }}
        {% endfor %}
    ) as results
    group by encounter_key, concept
    having min(status = 'rejected')
),

lost_organs as (
    select distinct encounter_key from lost_inputs
),

judged as (
    select
        timelines.timeline_key,
        definitions.definition,
        episodes.suspicion_minute,
        episodes.antibiotic_minute,
        episodes.culture_minute,
        episodes.precision_minutes,
        episodes.organ_failure_minute,
        episodes.sofa,
        episodes.baseline_sofa,
        episodes.onset_minute,
        episodes.first_confirmed_minute as confirmed_minute,
        case
            when episodes.organ_failure_minute is not null then null
            when not timelines.is_timed then 'the source has no timed record'
            when timelines.is_child then 'the definition is for adults'
            when timelines.problem is not null
                then concat('the ', timelines.kind, ' has unusable times: ', timelines.problem)
            when episodes.timeline_key is null and definitions.culture != 'none' and not timelines.has_cultures
                then 'the hospital records no cultures'
            when episodes.timeline_key is null and not timelines.has_medications
                then 'the hospital records no antibiotics'
            when doubted.timeline_key is not null then doubted.doubt
            when episodes.timeline_key is null then null
            when measured.timeline_key is null then 'no organ function was measured'
            when not timelines.has_infusions then 'the hospital records no infusions'
            when lost_organs.encounter_key is not null then 'the results for an organ could not be read'
        end as obstacle,
        case
            when episodes.organ_failure_minute is not null then 'suspected infection with organ failure'
            when episodes.timeline_key is not null then 'suspected infection without organ failure'
            when treated.timeline_key is null then 'no antibiotic'
            else 'antibiotics, but no suspected infection as defined'
        end as finding
    from {{ ref('sepsis_timelines') }} as timelines
    inner join {{ ref('all_sepsis_definitions') }} as definitions
        on definitions.method = 'clinical' and {{ definition_applies('timelines.timeline_key') }}
    left join episodes
        on
            timelines.timeline_key = episodes.timeline_key
            and definitions.definition = episodes.definition
            and episodes.choice = 1
            and not timelines.is_child
    left join doubted on timelines.timeline_key = doubted.timeline_key and definitions.definition = doubted.definition
    left join measured on timelines.timeline_key = measured.timeline_key
    left join lost_organs on timelines.encounter_key = lost_organs.encounter_key
    left join treated on timelines.timeline_key = treated.timeline_key
)

select
    timeline_key,
    definition,
    case when obstacle is null then organ_failure_minute is not null end as is_septic,
    coalesce(obstacle, finding) as reason,
    suspicion_minute,
    onset_minute,
    antibiotic_minute,
    culture_minute,
    precision_minutes,
    organ_failure_minute,
    sofa,
    baseline_sofa,
    confirmed_minute
from judged

union all

select * from {{ ref('ase_labels') }}
