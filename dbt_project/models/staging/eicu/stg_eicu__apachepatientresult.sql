{{ config(enabled=adapter_enabled('eicu')) }}

select
    apachepatientresultsid as row_id,
    patientunitstayid as stay_id,
    lower(apacheversion) as version,
    -- A result that could not be computed reads -1.
    nullif(apachescore, -1) as score,
    nullif(acutephysiologyscore, -1) as physiology,
    nullif(predictedicumortality, -1) as icu_risk,
    nullif(predictedhospitalmortality, -1) as hospital_risk
from {{ source('eicu', 'apachepatientresult') }}
