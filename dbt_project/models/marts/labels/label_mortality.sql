-- Days count from ICU admission, or from a registry's time zero. NULL means not followed for that long.
with outcomes as (
    select
        outcomes.*,
        outcomes.death_minute + outcomes.death_precision_minutes <= 0 as died_before_admission
    from {{ ref('core_outcomes') }} as outcomes
)

select
    stays.source,
    stays.stay_id,
    outcomes.died_icu,
    outcomes.died_hospital,
    {% for days in [28, 30] %}
        case
            when outcomes.died_{{ days }}d is not null then outcomes.died_{{ days }}d
            when outcomes.died_before_admission then null
            when outcomes.death_minute is not null then outcomes.death_minute <= {{ days }} * 1440
            when outcomes.died_hospital then null
            when outcomes.followed_minute >= {{ days }} * 1440 then false
        end as died_{{ days }}d,
    {% endfor %}
    outcomes.death_minute,
    coalesce(outcomes.died_before_admission, false) as died_before_admission,
    -- A date of death ends prediction at the end of that day.
    outcomes.death_minute + outcomes.death_precision_minutes - 1 as dead_by_minute,
    stays.stay_key
from {{ ref('core_stays') }} as stays
inner join outcomes on stays.stay_key = outcomes.stay_key
