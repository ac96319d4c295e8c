-- Every stay has every label, with a reason; only the septic have an onset; and each organ failure lies
-- in the window of its own suspicion.
select stays.source, definitions.definition
from {{ ref('stays') }} as stays
cross join {{ ref('all_sepsis_definitions') }} as definitions
left join {{ ref('label_sepsis') }} as labels
    on stays.stay_key = labels.stay_key and definitions.definition = labels.definition
where
    labels.reason is null
    or (labels.onset_minute is not null and labels.is_septic is not true)
    or labels.organ_failure_minute < labels.suspicion_minute - 60 * definitions.hours_before
    or labels.organ_failure_minute > labels.suspicion_minute + 60 * definitions.hours_after
