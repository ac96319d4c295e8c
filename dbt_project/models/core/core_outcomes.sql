{{ config(alias='outcomes') }}

{% set is_slip = 'abs(cast(outcomes.death_minute as bigint) - stays.start_minute) > 5 * ' ~ ten_years() %}

-- One row per stay, with times from ICU admission. A death 50 years away is a slip of the pen: it tells neither
-- when the patient died, nor that they lived.
select
    stays.stay_key,
    outcomes.died_icu,
    outcomes.died_hospital,
    case when not {{ is_slip }} then outcomes.death_minute - stays.start_minute end as death_minute,
    outcomes.death_precision_minutes,
    case when ({{ is_slip }}) is not true then outcomes.followed_minute - stays.start_minute end as followed_minute,
    outcomes.died_28d,
    outcomes.died_30d,
    outcomes.reported_sepsis,
    outcomes.reported_onset_minute - stays.start_minute as reported_onset_minute,
    outcomes.reported_label_minute - stays.start_minute as reported_label_minute
from {{ ref('core_stays') }} as stays
left join {{ ref('all_outcomes') }} as outcomes
    on stays.source = outcomes.source and stays.stay_id = outcomes.stay_id and outcomes.rejection is null
