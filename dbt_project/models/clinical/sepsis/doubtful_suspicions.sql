-- Each unrecognised intravenous drug that would begin a suspicion under a definition, were it an antibiotic.
with drugs as (
    select
        spans.stay_key,
        unread.name,
        unread.start_minute - spans.start_minute as start_minute,
        unread.start_minute - spans.start_minute + unread.precision_minutes - 1 as latest_minute,
        coalesce(unread.end_minute - spans.start_minute, 60 * spans.last_hour) as end_minute,
        unread.precision_minutes,
        unread.origin,
        unread.row_id
    from {{ ref('unread_intervals') }} as unread
    inner join {{ ref('stay_spans') }} as spans on unread.encounter_key = spans.encounter_key
    where unread.is_unrecognised and unread.feed = 'medications'
),

-- No course can be longer than all the stay's antibiotics and unrecognised drugs together.
reaches as (
    select stay_key, min(start_minute) as start_minute, max(end_minute) as end_minute
    from (
        select stay_key, start_minute, end_minute from drugs
        union all
        select stay_key, start_minute, end_minute from {{ ref('antibiotics') }}
    ) as given
    group by stay_key
)

select distinct definitions.definition, drugs.*
from drugs
inner join {{ ref('all_sepsis_definitions') }} as definitions on definitions.method = 'clinical'
inner join {{ ref('core_stays') }} as stays on drugs.stay_key = stays.stay_key
inner join {{ ref('core_outcomes') }} as outcomes on drugs.stay_key = outcomes.stay_key
inner join reaches on drugs.stay_key = reaches.stay_key
left join {{ ref('cultures') }} as cultures on {{ culture_pairs_with('drugs', 'definitions') }}
where
    {{ starts_in_stay('drugs') }}
    and (definitions.culture = 'none' or cultures.stay_key is not null)
    and coalesce(
        abs(least(drugs.start_minute, cultures.event_minute)) <= 60 * definitions.suspicion_hours_from_admission, true
    )
    and (
        reaches.end_minute - reaches.start_minute >= 60 * definitions.antibiotic_hours
        or outcomes.death_minute <= reaches.end_minute + 1440
    )
