{{ config(materialized='sharded', schema='main') }}

{% set changes_of_dose %}
    select timelines.timeline_key, doses.event_minute - timelines.start_minute as minute
    from {{ ref('encounter_facts') }} as doses
    inner join {{ ref('feature_timelines') }} as timelines on doses.encounter_key = timelines.encounter_key
    inner join {{ ref('stays') }} as stays on timelines.timeline_key = stays.stay_key
    where
        doses.concept in {{ vasopressors() }}
        and {{ in_shard_of_encounters('doses.encounter_key') }}
        and doses.event_minute - timelines.start_minute
        between 0 and least(stays.icu_discharge_minute, 60 * timelines.last_hour)
{% endset %}

-- The highest norepinephrine equivalent of each stay that had a vasopressor. It can rise only when a dose changes.
select timeline_key as stay_key, max(norepinephrine_equivalent) as highest
from ({{ scores_of(['norepinephrine_equivalent'], changes_of_dose, clock='event') }}) as at_changes
group by timeline_key
