{{ config(alias='outcomes') }}

-- One row per stay, with times from ICU admission.
select
    stays.stay_key,
    outcomes.died_icu,
    outcomes.died_hospital,
    outcomes.death_minute - stays.start_minute as death_minute,
    outcomes.death_precision_minutes,
    outcomes.followed_minute - stays.start_minute as followed_minute,
    outcomes.died_28d,
    outcomes.died_30d,
    outcomes.reported_sepsis,
    outcomes.reported_onset_minute - stays.start_minute as reported_onset_minute,
    outcomes.reported_label_minute - stays.start_minute as reported_label_minute
from {{ ref('core_stays') }} as stays
left join {{ ref('all_outcomes') }} as outcomes
    on stays.source = outcomes.source and stays.stay_id = outcomes.stay_id and outcomes.rejection is null
