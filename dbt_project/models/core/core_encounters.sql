{{ config(alias='encounters', materialized='by_source') }}

select
    {{ next_key('encounter_key', 'source, encounter_id') }} as encounter_key,
    source,
    encounter_id,
    patient_id,
    site,
    admit_minute,
    discharge_minute,
    encounter_order,
    period,
    {{ readable_age('age_years') }} as age_years,
    {{ readable_sex('sex') }} as sex
from {{ ref('all_encounters') }}
where rejection is null and encounter_id is not null and patient_id is not null
