{{ config(enabled=adapter_enabled('meds'), materialized='table') }}

with moves as (
    select * from {{ ref('meds_placed_events') }} where role in ('icu_admission', 'icu_discharge')
),

-- A discharge names its stay, or else ends the one that it follows.
paired as (
    select
        moves.*,
        max(case when role = 'icu_discharge' then event_minute end) over (partition by source, stay_id) as named_end,
        min(case when role = 'icu_discharge' then event_minute end) over (
            partition by patient_id order by event_minute range between 1 following and unbounded following
        ) as next_end,
        row_number() over (partition by source, found_encounter_id, role order by event_minute, row_id) as number,
        row_number() over (
            partition by source, role, coalesce(stay_id, concat(subject_id, ' ', event_minute))
            order by event_minute, row_id
        ) as copy_number
    from moves
),

stays as (
    select
        paired.*,
        {{ local_time('paired.event_minute', "coalesce(admissions.time_zone, 'UTC')") }} as admitted_at,
        admissions.born_at,
        admissions.time_zone,
        admissions.discharge_minute
    from paired
    left join {{ ref('meds_admissions') }} as admissions
        on
            paired.source = admissions.source
            and paired.found_encounter_id = admissions.encounter_id
            and admissions.rejection is null
    where paired.role = 'icu_admission'
)

select
    source,
    coalesce(stay_id, concat(coalesce(found_encounter_id, subject_id), '-', number)) as stay_id,
    found_encounter_id as encounter_id,
    event_minute as start_minute,
    coalesce(
        case when stay_id is not null then named_end end, end_minute,
        case when stay_id is null then least(next_end, discharge_minute) else discharge_minute end
    ) as end_minute,
    coalesce(age_years, {{ whole_years('born_at', 'admitted_at') }}) as age_years,
    second_part as care_unit,
    case when third_part in ('icu', 'step_down') then third_part end as setting,
    admitted_at,
    time_zone,
    'events' as origin,
    row_id,
    case when copy_number > 1 then 'repeats another row' end as rejection
from stays
