{{ config(materialized='ephemeral') }}

-- SOFA as it happened. Where a hospital records no infusions, a normal pressure does not show that
-- the circulation is unsupported.
select
    stays.source,
    stays.stay_id,
    scores.stay_key,
    scores.hour,
    scores.sofa,
    scores.respiration,
    scores.coagulation,
    scores.liver,
    case when feeds.has_infusions or scores.cardiovascular > 0 then scores.cardiovascular end as cardiovascular,
    scores.cns,
    scores.renal,
    case when not feeds.has_infusions then 'the hospital records no infusions' end as caveat
from {{ ref('sofa') }} as scores
inner join {{ ref('stay_spans') }} as stays on scores.stay_key = stays.stay_key
inner join {{ ref('stay_feeds') }} as feeds on scores.stay_key = feeds.stay_key
where scores.clock = 'event' and coalesce(scores.hour >= stays.first_hour, true)
