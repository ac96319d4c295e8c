{{ config(materialized='ephemeral') }}

-- The first antibiotic of each bundle, and the cultures before it. Minutes count from time zero. Where the record
-- leaves the time open, it lies from `earliest_minute` to `latest_minute`.
with starts as (
    select * from {{ ref('bundle_starts') }}
),

drugs as (
    select * from {{ ref('treatments_given') }} where class = 'antibiotic'
),

-- SEP-1 takes a parenteral dose from the day before too.
candidates as (
    select
        starts.encounter_key,
        starts.suspicion_minute,
        starts.bundle,
        drugs.ingredient,
        drugs.is_order,
        drugs.precision_minutes,
        drugs.start_minute - starts.zero_minute as start_minute,
        drugs.latest_minute - starts.zero_minute as latest_minute
    from starts
    inner join drugs on starts.encounter_key = drugs.encounter_key
    where
        drugs.latest_minute >= starts.zero_minute - case when starts.bundle = 'sep1' then 1440 else 0 end
        and drugs.start_minute <= starts.zero_minute + 4320
        and (starts.bundle != 'sep1' or drugs.route is distinct from 'enteral')
),

-- An order yields to a dose of its drug on its date, or within 6 hours of its time, which is too soon for a second.
beginnings as (
    select * from candidates as orders
    where
        not exists (
            select 1 from candidates as doses
            where
                {{ same_start('orders', 'doses') }}
                and orders.is_order
                and not doses.is_order
                and orders.ingredient = doses.ingredient
                and doses.start_minute
                between orders.start_minute and greatest(orders.latest_minute, orders.start_minute + 360)
        )
),

ranked as (
    select
        beginnings.*,
        min(start_minute) over (partition by encounter_key, suspicion_minute, bundle) as earliest_minute,
        row_number() over (
            partition by encounter_key, suspicion_minute, bundle order by latest_minute, is_order, ingredient
        ) as choice
    from beginnings
),

unread as (
    select
        starts.encounter_key,
        starts.suspicion_minute,
        starts.bundle,
        min(greatest(drugs.start_minute - starts.zero_minute, 0)) as start_minute
    from starts
    inner join {{ ref('unread_intervals') }} as drugs on starts.encounter_key = drugs.encounter_key
    where
        drugs.is_unrecognised
        and drugs.feed = 'medications'
        and drugs.start_minute + drugs.precision_minutes > starts.zero_minute
    group by starts.encounter_key, starts.suspicion_minute, starts.bundle
),

bounded as (
    select
        starts.*,
        ranked.ingredient,
        ranked.is_order,
        ranked.latest_minute,
        unread.start_minute as unread_minute,
        places.has_blood_cultures,
        -- Doses in the emergency room are often in a system of their own.
        coalesce(
            starts.suspicion_minute < places.admit_minute
            and starts.zero_minute + ranked.latest_minute >= places.admit_minute
            and places.lacks_early_doses,
            false
        ) as may_be_unrecorded,
        greatest(ranked.earliest_minute, case when starts.bundle = 'sep1' then -1440 else 0 end) as recorded_minute
    from starts
    inner join {{ ref('charted_places') }} as places on starts.encounter_key = places.encounter_key
    left join ranked on {{ same_start('starts', 'ranked') }} and ranked.choice = 1
    left join unread on {{ same_start('starts', 'unread') }}
),

firsts as (
    select
        bounded.*,
        case
            when latest_minute is null then null
            when may_be_unrecorded then least(recorded_minute, suspicion_minute - zero_minute)
            else least(recorded_minute, unread_minute)
        end as earliest_minute
    from bounded
),

cultures as (
    select
        starts.encounter_key,
        starts.suspicion_minute,
        starts.bundle
        {%- for name, kind in [('any', 'not draws.is_screen'), ('blood', 'draws.is_blood')] %},
            {%- for bound, minute in [('earliest', 'event_minute'), ('latest', 'latest_minute')] %}
                min(case when {{ kind }} then timelines.start_minute + draws.{{ minute }} - starts.zero_minute end)
                    as {{ name }}_{{ bound }}{{ ',' if not loop.last }}
            {%- endfor %}
        {%- endfor %}
    from starts
    inner join {{ ref('sepsis_timelines') }} as timelines on -starts.encounter_key = timelines.timeline_key
    inner join {{ ref('culture_draws') }} as draws on timelines.timeline_key = draws.timeline_key
    where timelines.start_minute + draws.latest_minute >= starts.zero_minute - 2880
    group by starts.encounter_key, starts.suspicion_minute, starts.bundle
),

earlier as (
    select
        starts.encounter_key,
        starts.suspicion_minute,
        starts.bundle,
        min(drugs.start_minute - starts.zero_minute) as start_minute,
        max(coalesce(drugs.end_minute, starts.zero_minute) - starts.zero_minute) as end_minute
    from starts
    inner join drugs on starts.encounter_key = drugs.encounter_key
    where drugs.latest_minute < starts.zero_minute and coalesce(drugs.end_minute >= starts.zero_minute - 4320, true)
    group by starts.encounter_key, starts.suspicion_minute, starts.bundle
)

select
    firsts.encounter_key,
    firsts.suspicion_minute,
    firsts.bundle,
    firsts.ingredient,
    firsts.is_order,
    firsts.earliest_minute,
    firsts.latest_minute,
    case
        when firsts.latest_minute is null then 'no antibiotic is recorded within 72 hours'
        when firsts.earliest_minute = firsts.latest_minute then null
        when firsts.may_be_unrecorded then {{ unrecorded_dose() }}
        when firsts.unread_minute = firsts.earliest_minute then {{ unrecognised_drug() }}
        else 'an antibiotic has a date and no time'
    end as doubt,
    coalesce(earlier.end_minute >= -1440, false) as was_on_antibiotics,
    coalesce(earlier.end_minute >= -1440 and earlier.start_minute < -1440, false) as was_treated_for_a_day
    {%- for name, is_recorded in [('any', 'timelines.has_cultures'), ('blood', 'firsts.has_blood_cultures')] %},
        case
            when cultures.{{ name }}_latest <= firsts.earliest_minute then true
            when cultures.{{ name }}_earliest <= firsts.latest_minute or firsts.latest_minute is null then null
            when {{ is_recorded }} then false
        end as {{ name }}_culture_first
    {%- endfor %}
from firsts
inner join {{ ref('sepsis_timelines') }} as timelines on -firsts.encounter_key = timelines.timeline_key
left join cultures on {{ same_start('firsts', 'cultures') }}
left join earlier on {{ same_start('firsts', 'earlier') }}
