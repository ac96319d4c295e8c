{{ config(enabled=adapter_enabled('eicu')) }}

with stays as (
    select * from {{ ref('stg_eicu__patient') }}
),

-- eICU has no time of death but the discharge. A death in a unit outranks a hospital status of alive.
deaths as (
    select
        encounter_id,
        coalesce(min(case when unit_status = 'expired' then end_minute end), max(discharge_minute)) as death_minute
    from stays
    where 'expired' in (unit_status, hospital_status)
    group by encounter_id
)

select
    'eicu' as source,
    stays.stay_id,
    case stays.unit_status when 'expired' then true when 'alive' then false end as died_icu,
    case
        when deaths.encounter_id is not null then true
        when stays.hospital_status = 'alive' then false
    end as died_hospital,
    deaths.death_minute,
    case when stays.hospital_status is not null then stays.discharge_minute end as followed_minute,
    'patient' as origin,
    2 as part
from stays
left join deaths on stays.encounter_id = deaths.encounter_id
