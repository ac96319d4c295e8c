select
    stays.stay_key,
    stays.source,
    stays.stay_id,
    stays.patient_id,
    settings.survived_after_antibiotic_days is not null as has_discharge_rule
from {{ ref('core_stays') }} as stays
inner join {{ source('registry', 'settings') }} as settings on stays.source = settings.source
