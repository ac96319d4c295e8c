{{ config(alias='outcomes') }}

{% set is_slip = death_is_a_slip('outcomes', 'stays.start_minute') %}

-- One row per stay, with times from ICU admission.
with given as (
    select * from {{ ref('all_outcomes') }} where rejection is null
),

-- An encounter's outcome holds for each of its stays that has none of its own.
of_stays as (
    select stays.stay_key, given.*
    from {{ ref('core_stays') }} as stays
    inner join given on stays.source = given.source and stays.stay_id = given.stay_id
),

outcomes as (
    select * from of_stays

    union all

    select stays.stay_key, given.*
    from {{ ref('core_stays') }} as stays
    inner join given on stays.source = given.source and stays.encounter_id = given.encounter_id
    where given.stay_id is null and stays.stay_key not in (select stay_key from of_stays)
)

select
    stays.stay_key,
    case
        when outcomes.stay_id is not null then outcomes.died_icu
        when not outcomes.died_hospital or not outcomes.died_icu then false
        when stays.start_minute < max(stays.start_minute) over (partition by stays.encounter_key) then false
        when outcomes.died_icu then true
        when outcomes.death_minute + outcomes.death_precision_minutes - 1 <= stays.end_minute then true
        when outcomes.death_minute > stays.end_minute then false
    end as died_icu,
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
left join outcomes on stays.stay_key = outcomes.stay_key
