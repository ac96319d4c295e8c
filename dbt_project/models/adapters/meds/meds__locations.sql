{{ config(enabled=adapter_enabled('meds'), materialized='table') }}

-- A transfer is TRANSFER_TO//UNIT or TRANSFER_TO//KIND//UNIT.
-- It lasts until the next, which may be of the kind `discharge`.
with transfers as (
    select
        events.*,
        lead(event_minute) over (
            partition by patient_id, found_encounter_id
            order by event_minute asc, lower(second_part) = 'discharge' desc, code asc
        ) as next_minute
    from {{ ref('meds_placed_events') }} as events
    where role = 'transfer'
)

select
    transfers.source,
    transfers.found_encounter_id as encounter_id,
    transfers.event_minute as start_minute,
    coalesce(transfers.next_minute, greatest(admissions.discharge_minute, case
        when admissions.discharge_minute is not null then transfers.event_minute
    end)) as end_minute,
    case
        when lower(transfers.second_part) in ('ed', 'ward', 'step_down', 'icu', 'theatre') then transfers.second_part
    end as setting,
    nullif(transfers.last_part, 'UNK') as care_unit,
    {{ local_time('transfers.event_minute', "coalesce(admissions.time_zone, 'UTC')") }} as admitted_at,
    admissions.time_zone,
    'events' as origin,
    transfers.row_id
from transfers
left join {{ ref('meds_admissions') }} as admissions
    on
        transfers.source = admissions.source
        and transfers.found_encounter_id = admissions.encounter_id
        and admissions.rejection is null
where lower(transfers.second_part) is distinct from 'discharge'
