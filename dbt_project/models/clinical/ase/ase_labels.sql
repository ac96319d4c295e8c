{{ config(materialized='ephemeral') }}

-- One row per timeline and definition of the Adult Sepsis Event, with the columns of `clinical_sepsis`. A stay has the
-- events whose blood culture lies within two days of it.
with days as (
    select distinct
        spans.timeline_key,
        criteria.onset_minute - spans.start_minute as onset_minute,
        criteria.culture_minute - spans.start_minute as culture_minute,
        criteria.antibiotic_minute - spans.start_minute as antibiotic_minute,
        criteria.organ_failure_minute - spans.start_minute as organ_failure_minute,
        criteria.confirmed_minute - spans.start_minute as confirmed_minute,
        criteria.precision_minutes,
        criteria.doubt,
        criteria.was_tested
    from {{ ref('ase_criteria') }} as criteria
    inner join {{ timelines_with_hours() }} as spans on criteria.encounter_key = spans.encounter_key
    where
        spans.timeline_key < 0
        or (
            criteria.midnight_minute + 1440 * (criteria.day + 2) > spans.start_minute
            and criteria.midnight_minute + 1440 * (criteria.day - 3)
            <= spans.start_minute + coalesce(spans.end_minute, 60 * spans.last_hour)
        )
),

ranked as (
    select
        days.*,
        row_number() over (
            partition by timeline_key
            order by
                onset_minute nulls last, antibiotic_minute nulls last, organ_failure_minute nulls last, culture_minute
        ) as choice,
        min(case when organ_failure_minute is not null then doubt end) over (partition by timeline_key) as any_doubt
    from days
),

-- A row that could not be read matters if it may be the missing antibiotic, or else the missing culture.
doubted as (
    select doubts.timeline_key, min(doubts.doubt) as doubt
    from {{ ref('doubtful_rows') }} as doubts
    inner join {{ ref('sepsis_timelines') }} as spans on doubts.timeline_key = spans.timeline_key
    left join days on doubts.timeline_key = days.timeline_key and days.organ_failure_minute is not null
    where
        case
            when doubts.concept = 'antibiotic'
                then
                    doubts.start_minute <= days.culture_minute + 6 * 1440
                    and doubts.end_minute >= days.culture_minute - 3 * 1440
            else
                doubts.latest_minute >= spans.arrival_minute - 3 * 1440
                and coalesce(doubts.start_minute <= spans.end_minute + 3 * 1440, true)
                and doubts.timeline_key in (select timeline_key from {{ ref('antibiotics') }})
        end
    group by doubts.timeline_key
),

judged as (
    select
        timelines.timeline_key as judged_key,
        ranked.*,
        case
            when not timelines.is_timed then 'the source has no timed record'
            when timelines.is_child then 'the definition is for adults'
            when timelines.problem is not null
                then concat('the ', timelines.kind, ' has unusable times: ', timelines.problem)
            when ranked.onset_minute is not null then null
            when not timelines.has_cultures then 'the hospital records no cultures'
            when ranked.timeline_key is not null and not timelines.has_medications
                then 'the hospital records no antibiotics'
            when coalesce(ranked.any_doubt, doubted.doubt) is not null then coalesce(ranked.any_doubt, doubted.doubt)
            when ranked.antibiotic_minute is null then null
            when not ranked.was_tested then 'no organ function was measured'
            when not timelines.has_infusions then 'the hospital records no infusions'
        end as obstacle
    from {{ ref('sepsis_timelines') }} as timelines
    left join ranked on timelines.timeline_key = ranked.timeline_key and ranked.choice = 1
    left join doubted on timelines.timeline_key = doubted.timeline_key
)

select
    judged.judged_key as timeline_key,
    definitions.definition,
    case when obstacle is null then onset_minute is not null end as is_septic,
    coalesce(obstacle, case
        when onset_minute is not null then 'presumed infection with organ dysfunction'
        when antibiotic_minute is not null then 'presumed infection without organ dysfunction'
        when culture_minute is not null then 'a blood culture, but no four days of new antibiotics'
        else 'no blood culture'
    end) as reason,
    case when antibiotic_minute is not null then least(antibiotic_minute, culture_minute) end as suspicion_minute,
    onset_minute,
    antibiotic_minute,
    case when antibiotic_minute is not null then culture_minute end as culture_minute,
    case when antibiotic_minute is not null then precision_minutes end as precision_minutes,
    case when onset_minute is not null then organ_failure_minute end as organ_failure_minute,
    cast(null as integer) as sofa,
    cast(null as integer) as baseline_sofa,
    case when onset_minute is not null then confirmed_minute end as confirmed_minute
from judged
inner join {{ ref('all_sepsis_definitions') }} as definitions on definitions.method = 'cdc_ase'
