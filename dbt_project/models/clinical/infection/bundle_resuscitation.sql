{{ config(materialized='ephemeral') }}

-- Each bundle's lactate, fluids and vasopressors. Minutes count from time zero.
with starts as (
    select * from {{ ref('bundle_starts') }}
),

facts as (
    select
        starts.encounter_key,
        starts.suspicion_minute,
        starts.bundle,
        facts.concept,
        facts.event_minute - starts.zero_minute as minute,
        cast(facts.value as double) as value
    from starts
    inner join (
        select encounter_key, concept, event_minute, value
        from {{ ref('encounter_facts') }}
        where
            concept in ('lactate', 'sbp', 'map', 'weight', 'comfort_care', 'unread_fluids')
            and coalesce(only_clock, 'event') = 'event'

        union all

        -- A lactate that could not be read was measured all the same.
        select encounter_key, concept, event_minute, value
        from {{ ref('core_observations') }}
        where concept = 'lactate' and reason in {{ unreadable_reasons() }}
    ) as facts on starts.encounter_key = facts.encounter_key
    where facts.event_minute - starts.zero_minute between -360 and 660 or facts.concept = 'weight'
),

drugs as (
    select
        starts.encounter_key,
        starts.suspicion_minute,
        starts.bundle,
        drugs.class,
        drugs.ingredient,
        drugs.start_minute - starts.zero_minute as start_minute,
        coalesce(drugs.end_minute - starts.zero_minute, 1440) as end_minute,
        drugs.dose,
        drugs.dose_unit
    from starts
    inner join {{ ref('treatments_given') }} as drugs on starts.encounter_key = drugs.encounter_key
    where
        drugs.class != 'antibiotic'
        and drugs.start_minute <= starts.zero_minute + 1440
        and coalesce(drugs.end_minute >= starts.zero_minute - 720, true)
),

-- The first lactate is the highest of the 6 hours up to time zero, or else the next.
lactates as (
    select
        facts.*,
        max(minute) over (partition by encounter_key, suspicion_minute, bundle) as last_minute,
        row_number() over (
            partition by encounter_key, suspicion_minute, bundle
            order by greatest(minute, 0) asc, value desc nulls last, minute asc
        ) as choice
    from facts
    where concept = 'lactate' and minute <= 360
),

readings as (
    select encounter_key, suspicion_minute, bundle, minute, max({{ is_low_pressure() }}) as is_low
    from facts
    where concept in ('sbp', 'map')
    group by encounter_key, suspicion_minute, bundle, minute
),

-- One low reading between two normal ones is no hypotension.
pressures as (
    select
        encounter_key, suspicion_minute, bundle,
        minute,
        is_low and (lag(is_low) over in_time or lead(is_low) over in_time) is not false as is_low
    from readings
    window in_time as (partition by encounter_key, suspicion_minute, bundle order by minute)
),

signs as (
    select
        encounter_key, suspicion_minute, bundle,
        min(case when kind = 'pressure' then minute end) as measured_minute,
        min(case when kind = 'pressure' and is_true then minute end) as low_minute,
        min(case when kind = 'vasopressor' then minute end) as vasopressor_minute,
        min(case when kind = 'vasopressor' and is_true then greatest(minute, 0) end) as minutes_to_vasopressor,
        max(kind = 'comfort_care' and is_true) as has_comfort_care,
        max(kind = 'unread_fluids' and is_true) as has_unread_fluids
    from (
        select encounter_key, suspicion_minute, bundle, 'pressure' as kind, minute, is_low as is_true from pressures
        union all
        select encounter_key, suspicion_minute, bundle, class, start_minute, end_minute >= 0 from drugs
        where class = 'vasopressor'
        union all
        select encounter_key, suspicion_minute, bundle, concept, minute, value > 0 and minute <= 360 from facts
        where concept in ('comfort_care', 'unread_fluids')
    ) as kinds
    group by encounter_key, suspicion_minute, bundle
),

weights as (
    select encounter_key, suspicion_minute, bundle, min_by(value, abs(minute) + value / 1000) as weight_kg
    from facts
    where concept = 'weight'
    group by encounter_key, suspicion_minute, bundle
),

-- Fluids are due on hypotension, a vasopressor that was not already running, or a first lactate of 4 mmol/L.
triggered as (
    select
        starts.*,
        lactates.value as lactate,
        lactates.minute as lactate_minute,
        case when lactates.value > 2 then lactates.last_minute > lactates.minute end as lactate_repeated,
        signs.measured_minute,
        signs.minutes_to_vasopressor,
        coalesce(signs.has_comfort_care, false) as has_comfort_care,
        coalesce(signs.has_unread_fluids, false) as has_unread_fluids,
        weights.weight_kg,
        least(
            signs.low_minute,
            case when signs.vasopressor_minute >= -360 then signs.vasopressor_minute end,
            case when lactates.value >= 4 then lactates.minute end
        ) as trigger_minute,
        case when starts.bundle = 'sep1' then 360 else 60 end as due_by_minute,
        case when starts.bundle = 'sep1' then 27 else 30 end as target_ml_per_kg
    from starts
    left join lactates on {{ same_start('starts', 'lactates') }} and lactates.choice = 1
    left join signs on {{ same_start('starts', 'signs') }}
    left join weights on {{ same_start('starts', 'weights') }}
),

anchored as (
    select
        triggered.*,
        case when trigger_minute <= due_by_minute then true when measured_minute <= due_by_minute then false end
            as needs_fluids,
        case when bundle = 'sep1' and trigger_minute <= due_by_minute then trigger_minute else 0 end as anchor_minute
    from triggered
),

-- Plain dextrose, and whatever runs at 125 mL/h or less, is no resuscitation.
fluids as (
    select
        starts.encounter_key,
        starts.suspicion_minute,
        starts.bundle,
        drugs.start_minute,
        least(drugs.end_minute, starts.anchor_minute + 180) as end_minute,
        starts.weight_kg * starts.target_ml_per_kg as target_ml,
        case
            when drugs.end_minute = drugs.start_minute then case when drugs.dose_unit = 'mL' then drugs.dose else 0 end
            else
                drugs.dose * (
                    least(drugs.end_minute, starts.anchor_minute + 180)
                    - greatest(drugs.start_minute, starts.anchor_minute - 360)
                ) / case when drugs.dose_unit = 'mL' then drugs.end_minute - drugs.start_minute else 60 end
        end as ml
    from anchored as starts
    inner join drugs on {{ same_start('starts', 'drugs') }}
    where
        drugs.class = 'crystalloid'
        and drugs.ingredient != 'dextrose'
        and drugs.start_minute <= starts.anchor_minute + 180
        and drugs.end_minute >= starts.anchor_minute - 360
        and drugs.dose > 125 * case
            when drugs.dose_unit = 'mL' then greatest(1, (drugs.end_minute - drugs.start_minute) / 60e0) else 1
        end
),

volumes as (
    select
        encounter_key, suspicion_minute, bundle,
        max(ml_so_far) as ml,
        min(start_minute) as start_minute,
        min(case when ml_so_far >= target_ml then end_minute end) as done_minute
    from (
        select
            fluids.*,
            sum({{ exact('ml') }}) over (partition by encounter_key, suspicion_minute, bundle order by end_minute)
                as ml_so_far
        from fluids
    ) as running
    group by encounter_key, suspicion_minute, bundle
),

after_fluids as (
    select starts.encounter_key, starts.suspicion_minute, starts.bundle, max(pressures.is_low) as is_low
    from volumes as starts
    inner join pressures on {{ same_start('starts', 'pressures') }}
    where pressures.minute - starts.done_minute between 1 and 60
    group by starts.encounter_key, starts.suspicion_minute, starts.bundle
),

-- Where only the ICU charts fluids, what a patient had in the 6 hours before is known only if they were spent there.
placed as (
    select
        anchored.*,
        places.has_lactate,
        places.has_fluids,
        timelines.has_infusions,
        places.has_fluids and not anchored.has_unread_fluids and (
            places.has_ward_fluids
            or exists (
                select 1 from {{ ref('stay_spans') }} as stays
                where
                    stays.encounter_key = anchored.encounter_key
                    and stays.start_minute <= greatest(
                        anchored.zero_minute + anchored.anchor_minute - 360,
                        timelines.start_minute + timelines.arrival_minute + 60
                    )
                    and stays.start_minute + 60 * stays.last_hour >= anchored.zero_minute + anchored.anchor_minute
            )
        ) as fluids_are_charted
    from anchored
    inner join {{ ref('charted_places') }} as places on anchored.encounter_key = places.encounter_key
    inner join {{ ref('sepsis_timelines') }} as timelines on -anchored.encounter_key = timelines.timeline_key
)

select
    placed.*,
    case when placed.fluids_are_charted or volumes.done_minute is not null then coalesce(volumes.ml, 0) end
        as crystalloid_ml,
    volumes.start_minute as fluid_start_minute,
    volumes.done_minute,
    case
        when not placed.needs_fluids then null
        when volumes.done_minute is not null then true
        when placed.fluids_are_charted and (placed.weight_kg is not null or volumes.ml is null) then false
    end as fluids_met,
    case when not placed.needs_fluids then false when placed.needs_fluids then after_fluids.is_low end
        as needs_vasopressor
from placed
left join volumes on {{ same_start('placed', 'volumes') }}
left join after_fluids on {{ same_start('placed', 'after_fluids') }}
