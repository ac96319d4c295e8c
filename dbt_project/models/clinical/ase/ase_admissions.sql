{{ config(materialized='ephemeral') }}

-- What the Adult Sepsis Event needs to know of each adult's admission. Minutes are on the encounter's clock.
with notes as (
    select
        attributes.encounter_key,
        max(attributes.name = 'discharged_to' and attributes.code in ('hospice', 'acute_hospital')) as was_sent_on,
        max(codes.condition is not null or attributes.code = 'end_stage_renal_disease') as has_failed_kidneys
    from (
        select encounter_key, name, name as code_system, value_text as code
        from {{ ref('core_attributes') }}
        where name in ('icd9', 'icd10', 'history', 'discharged_to')
    ) as attributes
    left join {{ ref('condition_codes') }} as codes
        on codes.condition = 'end_stage_renal_disease' and {{ in_code_range('attributes', 'codes') }}
    group by attributes.encounter_key
),

comfort as (
    select encounter_key, min(event_minute) as minute
    from {{ ref('encounter_facts') }}
    where concept = 'comfort_care' and value > 0
    group by encounter_key
),

admissions as (
    select
        spans.encounter_key,
        -- The midnight before admission. With no calendar, days count from the admission itself.
        spans.start_minute - coalesce(({{ minutes(time_on_calendar('spans.start_minute')) }} % 1440 + 1440) % 1440, 0)
            as midnight_minute,
        spans.start_minute + coalesce(spans.end_minute, 60 * spans.last_hour) as end_minute,
        spans.end_minute is null as is_open,
        spans.start_minute + spans.death_minute as death_minute,
        people.sex
    from {{ timelines_with_hours() }} as spans
    inner join {{ ref('timelines') }} as timelines on {{ on_timeline('spans', 'start_minute') }}
    inner join {{ ref('encounters') }} as people
        on timelines.source = people.source and timelines.encounter_id = people.encounter_id
    where spans.timeline_key < 0 and not spans.is_child
)

select
    admissions.*,
    {{ ase_day('admissions.end_minute') }} as end_day,
    {{ ase_day('case
        when admissions.death_minute <= admissions.end_minute then admissions.death_minute
        when notes.was_sent_on or outcomes.died_hospital then admissions.end_minute
    end') }} as cut_short_day,
    {{ ase_day('comfort.minute') }} as comfort_day,
    coalesce(notes.has_failed_kidneys, false) as has_failed_kidneys
from admissions
left join notes on admissions.encounter_key = notes.encounter_key
left join comfort on admissions.encounter_key = comfort.encounter_key
left join {{ ref('encounter_outcomes') }} as outcomes on admissions.encounter_key = outcomes.encounter_key
