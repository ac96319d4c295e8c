select distinct stays.source
from {{ ref('core_stays') }} as stays
inner join {{ ref('core_outcomes') }} as outcomes on stays.stay_key = outcomes.stay_key
where outcomes.reported_label_minute is not null
