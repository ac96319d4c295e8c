{{ config(materialized='sharded') }}

-- One row per stay and concept: when its facts began and ended, and how many became known from 6 hours before admission
-- on.
select
    stay_key,
    concept,
    min(event_minute) as first_event_minute,
    min(known_minute) as first_known_minute,
    max(known_minute) as last_known_minute,
    count(case when known_minute > -360 then 1 end) as facts
from {{ ref('facts') }}
where coalesce(only_clock, 'known') = 'known'
group by stay_key, concept
