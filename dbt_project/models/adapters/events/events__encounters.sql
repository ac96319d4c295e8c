{{ config(enabled=adapter_enabled('events')) }}

-- A table of transfers has a row for each unit, and these make one encounter. Rows that disagree on
-- who or where, or that lie over a week apart, stay apart, so the build refuses their repeated id.
with given as (
    select
        *,
        max(discharge_minute) over (
            partition by source, encounter_id order by admit_minute, row_id
            rows between unbounded preceding and 1 preceding
        ) as left_minute,
        lead(row_id) over (partition by source, encounter_id order by admit_minute, row_id) is null as is_last
    from {{ optional_source('events', 'encounters', {'admitted_at': 'timestamp', 'time_zone': 'string'}) }}
)

select
    source,
    encounter_id,
    patient_id,
    site,
    min(admit_minute) as admit_minute,
    case when not max(is_last and discharge_minute is null) then max(discharge_minute) end as discharge_minute,
    min(encounter_order) as encounter_order,
    min(age_years) as age_years,
    min(sex) as sex,
    min(period) as period,
    min(admitted_at) as admitted_at,
    min(time_zone) as time_zone,
    'encounters' as origin,
    min(row_id) as row_id,
    {{ rejected_by_source('min(rejection)') }} as rejection
from given
group by
    source,
    encounter_id,
    patient_id,
    site,
    case
        when rejection is not null or encounter_id is null or patient_id is null then row_id
        when admit_minute - left_minute > 7 * 1440 then row_id
    end
