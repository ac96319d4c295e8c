{% set is_child = 'stays.age_years < ' ~ var('adult_age', 18) | int %}

-- One row per stay and clinical definition, from its earliest episode. A stay is negative only where
-- the hospital records all that could have made it positive.
with episodes as (
    select
        episodes.*,
        min(confirmed_minute) over (partition by definition, stay_key) as first_confirmed_minute,
        row_number() over (
            partition by definition, stay_key
            order by onset_minute nulls last, organ_failure_minute nulls last, suspicion_minute
        ) as choice
    from {{ ref('sepsis_episodes') }} as episodes
),

measured as (
    select distinct stay_key
    from {{ ref('sofa') }}
    where clock = 'event' and coalesce({{ sofa_components() | join(', ') }}) is not null
),

treated as (
    select distinct stay_key from {{ ref('antibiotics') }}
),

doubted as (
    select definition, stay_key, min(doubt) as doubt
    from {{ ref('doubtful_suspicions') }}
    group by definition, stay_key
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
        stays.stay_key,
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
            when not stays.is_timed then 'the source has no timed record'
            when {{ is_child }} then 'the definition is for adults'
            when stays.problem is not null then concat('the stay has unusable times: ', stays.problem)
            when episodes.stay_key is null and definitions.culture != 'none' and not feeds.has_cultures
                then 'the hospital records no cultures'
            when episodes.stay_key is null and not feeds.has_medications then 'the hospital records no antibiotics'
            when doubted.stay_key is not null then doubted.doubt
            when episodes.stay_key is null then null
            when measured.stay_key is null then 'no organ function was measured'
            when not feeds.has_infusions then 'the hospital records no infusions'
            when lost_organs.encounter_key is not null then 'the results for an organ could not be read'
        end as obstacle,
        case
            when episodes.organ_failure_minute is not null then 'suspected infection with organ failure'
            when episodes.stay_key is not null then 'suspected infection without organ failure'
            when treated.stay_key is null then 'no antibiotic'
            else 'antibiotics, but no suspected infection as defined'
        end as finding
    from {{ ref('core_stays') }} as stays
    inner join {{ ref('all_sepsis_definitions') }} as definitions on definitions.method = 'clinical'
    inner join {{ ref('stay_feeds') }} as feeds on stays.stay_key = feeds.stay_key
    left join episodes
        on
            stays.stay_key = episodes.stay_key
            and definitions.definition = episodes.definition
            and episodes.choice = 1
            and ({{ is_child }}) is not true
    left join doubted on stays.stay_key = doubted.stay_key and definitions.definition = doubted.definition
    left join measured on stays.stay_key = measured.stay_key
    left join lost_organs on stays.encounter_key = lost_organs.encounter_key
    left join treated on stays.stay_key = treated.stay_key
)

select
    stay_key,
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
