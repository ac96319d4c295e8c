{{ config(materialized='ephemeral') }}

-- The hours in which each entry's urine gathered: those since the entry before, or since ICU admission.
-- A silence of over 14 hours is no shift's total, even a late one. Such an entry stands for one hour, as does
-- the first of all.
with entries as (
    select
        urine.encounter_key,
        urine.event_minute,
        urine.known_minute,
        clocks.clock,
        urine.event_minute - greatest(
            stays.origin,
            max(urine.event_minute) over (
                partition by clocks.clock, urine.encounter_key
                order by
                    case when clocks.clock = 'known' then urine.known_minute end, urine.event_minute, urine.known_minute
                rows between unbounded preceding and 1 preceding
            )
        ) as gap
    from {{ ref('charted_facts') }} as urine
    cross join {{ both_clocks() }}
    left join {{ ref('encounter_clocks') }} as stays
        on
            urine.encounter_key = stays.encounter_key
            and stays.is_stay
            and urine.event_minute > stays.from_minute
            and urine.event_minute <= stays.to_minute
    where urine.concept = 'urine_output'
)

select
    encounter_key,
    clock,
    event_minute,
    known_minute,
    {{ exact('case when gap <= 840 then gap / 60e0 else 1 end') }} as value
from entries
where coalesce(gap > 0, true)
