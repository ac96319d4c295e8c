{% set labs = ['creatinine', 'bilirubin', 'platelets'] + (['lactate'] if var('ase_lactate', false) else []) %}

-- The CDC's Adult Sepsis Event (2018): one row per admission, day with a blood culture, and organ that failed from two
-- days before that day to two after; or one row with no organ. Minutes are on the encounter's clock.
with admissions as (
    select * from {{ ref('ase_admissions') }}
),

cultures as (
    select
        admissions.encounter_key,
        {{ ase_day('spans.start_minute + draws.event_minute') }} as day,
        -- A draw with a time outranks one with only a date.
        min_by(spans.start_minute + draws.event_minute, draws.latest_minute) as culture_minute,
        min(draws.precision_minutes) as precision_minutes
    from {{ ref('culture_draws') }} as draws
    inner join {{ ref('sepsis_timelines') }} as spans on draws.timeline_key = spans.timeline_key
    inner join admissions on -draws.timeline_key = admissions.encounter_key
    where draws.is_blood
    group by admissions.encounter_key, {{ ase_day('spans.start_minute + draws.event_minute') }}
),

-- One new drug in the window must be given by injection.
paired as (
    select
        cultures.*,
        runs.first_day,
        runs.timed_minute,
        runs.start_minute,
        coalesce(runs.is_long_enough and runs.parenteral_day <= cultures.day + 2, false) as qualifies,
        case
            when runs.is_long_enough then 'the route of an antibiotic is unknown'
            when runs.may_go_on then 'the course of antibiotics is still going on'
        end as doubt
    from cultures
    left join {{ ref('ase_infections') }} as runs
        on
            cultures.encounter_key = runs.encounter_key
            and runs.first_day >= cultures.day - 2
            and runs.possibly_parenteral_day <= cultures.day + 2
),

infections as (
    select
        encounter_key,
        day,
        culture_minute,
        min(case when qualifies then first_day end) as first_day,
        -- An order with only a date takes the time of a culture on that day.
        min(case
            when qualifies then coalesce(timed_minute, case when first_day = day then culture_minute end, start_minute)
        end) as antibiotic_minute,
        max(case when qualifies and timed_minute is null and first_day != day then 1440 else precision_minutes end)
            as precision_minutes,
        case when not max(qualifies) then min(doubt) end as doubt
    from paired
    group by encounter_key, day, culture_minute
),

results as (
    select
        facts.encounter_key, facts.concept, facts.event_minute, facts.value, facts.origin, facts.row_id,
        {{ ase_day('facts.event_minute') }} as day,
        admissions.sex,
        min(facts.value) over (partition by facts.encounter_key, facts.concept) as lowest,
        max(facts.value) over (partition by facts.encounter_key, facts.concept) as highest
    from {{ ref('core_observations') }} as facts
    inner join admissions on facts.encounter_key = admissions.encounter_key
    where
        facts.concept in ('{{ labs | join("', '") }}')
        and facts.value is not null
        and not (facts.concept = 'creatinine' and admissions.has_failed_kidneys)
),

-- The baseline is the best value of the whole admission for an infection that came with the patient, and otherwise of
-- the window. Either may come later, which is why the event is never a feature.
compared as (
    select
        results.*,
        infections.day as culture_day,
        case
            when least(infections.day, infections.first_day) <= 2
                then case when results.concept = 'platelets' then results.highest else results.lowest end
            when results.concept = 'platelets' then max(results.value) over in_window
            else min(results.value) over in_window
        end as baseline
    from infections
    inner join results
        on
            infections.encounter_key = results.encounter_key
            and results.day between infections.day - 2 and infections.day + 2
    window in_window as (partition by infections.encounter_key, infections.day, results.concept)
),

supports as (
    select
        given.encounter_key, 'vasopressor' as item, drugs.ingredient as kind, given.start_minute,
        greatest(given.start_minute, least(given.end_minute - 1, admissions.end_minute)) as end_minute,
        given.origin, given.row_id
    from {{ ref('stored_treatments') }} as given
    inner join {{ ref('ingredient_map') }} as drugs on given.drug_key = drugs.drug_key
    inner join admissions on given.encounter_key = admissions.encounter_key
    where drugs.class = 'vasopressor'

    union all

    select encounter_key, 'ventilation', 'invasive', min(event_minute), max(event_minute), null, null
    from ({{ invasive_ventilation(ref('encounter_facts')) }}) as signs
    group by encounter_key, floor(event_minute / 480e0)
),

-- A support is new if it was not given the day before. What is given only in the theatre does not count.
outside_theatre as (
    select
        supports.*,
        {{ ase_day('supports.start_minute') }} as day,
        max({{ ase_day('supports.end_minute') }}) over (
            partition by supports.encounter_key, supports.kind order by supports.start_minute
            range between unbounded preceding and 1 preceding
        ) as earlier_day
    from supports
    inner join admissions on supports.encounter_key = admissions.encounter_key
    left join {{ ref('unit_periods') }} as theatres
        on
            supports.encounter_key = theatres.encounter_key
            and theatres.setting = 'theatre'
            and supports.start_minute >= theatres.start_minute
            and supports.end_minute < theatres.end_minute
    where theatres.encounter_key is null
),

failures as (
    select encounter_key, culture_day as day, concept as item, event_minute, value, baseline, origin, row_id
    from compared
    where
        case concept
            when 'creatinine'
                then value >= 2 * baseline or {{ egfr_factor('value') }} <= {{ egfr_factor('baseline') }} / 2
            when 'bilirubin' then value >= 2 and value >= 2 * baseline
            when 'platelets' then value < 100 and baseline >= 100 and 2 * value <= baseline
            when 'lactate' then value >= 2
        end

    union all

    select
        infections.encounter_key, infections.day, starts.item, starts.start_minute, null, null,
        starts.origin, starts.row_id
    from infections
    inner join outside_theatre as starts
        on
            infections.encounter_key = starts.encounter_key
            and starts.day between infections.day - 2 and infections.day + 2
    where coalesce(starts.earlier_day < starts.day - 1, true)
),

first_failures as (
    select
        failures.*,
        row_number() over (
            partition by encounter_key, day, item order by event_minute asc, value asc, origin asc, row_id asc
        ) as choice
    from failures
),

judged as (
    select
        infections.*,
        failures.item,
        failures.event_minute,
        cast(failures.value as double) as value,
        case when failures.item != 'lactate' then cast(failures.baseline as double) end as baseline,
        failures.origin,
        failures.row_id,
        min(failures.event_minute) over (partition by infections.encounter_key, infections.day) as organ_failure_minute,
        tested.day is not null as was_tested
    from infections
    left join first_failures as failures
        on infections.encounter_key = failures.encounter_key and infections.day = failures.day and failures.choice = 1
    left join (select distinct encounter_key, culture_day as day from compared) as tested
        on infections.encounter_key = tested.encounter_key and infections.day = tested.day
)

select
    judged.*,
    case
        when judged.antibiotic_minute is not null and judged.organ_failure_minute is not null
            then least(judged.culture_minute, judged.antibiotic_minute, judged.organ_failure_minute)
    end as onset_minute,
    admissions.midnight_minute,
    case when not admissions.is_open then admissions.end_minute end as confirmed_minute
from judged
inner join admissions on judged.encounter_key = admissions.encounter_key
