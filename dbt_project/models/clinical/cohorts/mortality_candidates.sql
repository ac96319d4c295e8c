-- One row per stay that reaches a mortality model's prediction time, whatever its cohort: alive and
-- in the ICU after hour 24, or at a registry's time zero.
select stays.stay_key, 24 as hour
from {{ ref('stays') }} as stays
inner join {{ ref('stay_spans') }} as spans on stays.stay_key = spans.stay_key
inner join {{ ref('label_mortality') }} as mortality on stays.stay_key = mortality.stay_key
where
    coalesce(stays.icu_discharge_minute, 60 * spans.last_hour) > 1440
    and coalesce(mortality.dead_by_minute > 1440, true)

union all

select stay_key, 0 as hour from {{ ref('stays') }} where not is_timed
