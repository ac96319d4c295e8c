-- Each pair of definitions, over the stays that both can judge.
with pairs as (
    select
        a.source,
        a.definition as definition_a,
        b.definition as definition_b,
        count(*) as stays,
        count(case when a.is_septic and b.is_septic then 1 end) as both_septic,
        count(case when a.is_septic and not b.is_septic then 1 end) as only_a,
        count(case when not a.is_septic and b.is_septic then 1 end) as only_b,
        count(case when not a.is_septic and not b.is_septic then 1 end) as neither,
        count(b.onset_minute - a.onset_minute) as both_timed,
        median(cast(b.onset_minute - a.onset_minute as double)) / 60 as median_onset_shift_hours,
        median(cast(abs(b.onset_minute - a.onset_minute) as double)) / 60 as median_onset_distance_hours
    from {{ ref('label_sepsis') }} as a
    inner join {{ ref('label_sepsis') }} as b on a.stay_key = b.stay_key and a.definition != b.definition
    where a.is_septic is not null and b.is_septic is not null
    group by a.source, a.definition, b.definition
)

select
    pairs.*,
    cast(both_septic + neither as double) / stays as agreement,
    2 * (cast(both_septic as double) * neither - cast(only_a as double) * only_b) / nullif(
        (both_septic + only_a) * (only_a + neither) + (both_septic + only_b) * (only_b + neither), 0
    ) as kappa
from pairs
