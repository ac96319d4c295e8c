{{ config(materialized='sharded', meta={'most_passes': 8}) }}

{% set cited = concepts_where("in_scores or family = 'neurology' or concept = 'pao2'") %}

-- An encounter's usable observations, once for each of its stays, in minutes from that stay's start.
select
    spans.stay_key,
    observations.concept,
    observations.event_minute - spans.start_minute as event_minute,
    observations.known_minute - spans.start_minute as known_minute,
    observations.value,
    -- Only the inputs of SOFA are cited as evidence, and these two columns are a third of the cost.
    {% for column in ['origin', 'row_id'] %}
        case when observations.concept in {{ cited }} then observations.{{ column }} end
            as {{ column }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ ref('core_observations') }} as observations
inner join {{ ref('stay_spans') }} as spans on observations.encounter_key = spans.encounter_key
where
    {{ in_shard('spans.stay_key') }}
    and observations.value is not null
    and observations.event_minute - spans.start_minute <= 60 * greatest(spans.last_hour, 24)
    -- A time over ten years before the stay is a placeholder, such as 1900.
    and observations.event_minute - spans.start_minute > -3653 * 1440
