{{ config(enabled=adapter_enabled('clif'), materialized='ephemeral') }}

-- A rate holds until its order's next entry, or until another order sets the same drug. Fluids run side by side.
with entries as (
    select
        infusions.*,
        {{ minutes('admin_dttm') }} as start_minute,
        coalesce(lower(med_category), med_name) as drug,
        coalesce(lower(med_group) = 'fluids_electrolytes', false) as is_fluid,
        lower(mar_action_category) = 'stop' or med_dose = 0 as is_stop,
        lower(mar_action_category) = 'other' and med_dose is null as says_nothing
    from {{ source('clif', 'medication_admin_continuous') }} as infusions
),

followed as (
    select
        entries.*,
        -- A bag that is changed stops and starts at one time.
        lead(start_minute) over (
            partition by source, hospitalization_id, drug, med_order_id, says_nothing is true
            order by admin_dttm asc, is_stop is true desc, med_dose asc nulls first, row_id asc
        ) as own_next_minute,
        min(
            case
                when says_nothing then null
                when is_stop then case when med_order_id is null then start_minute end
                when not is_fluid then start_minute
            end
        ) over (
            partition by source, hospitalization_id, drug order by start_minute
            range between 1 following and unbounded following
        ) as other_next_minute,
        max(start_minute) over (partition by source, hospitalization_id) as last_minute
    from entries
),

observed as (
    select source, hospitalization_id, {{ minutes('max(recorded_dttm)') }} as last_minute
    from {{ source('clif', 'vitals') }}
    group by source, hospitalization_id
)

select
    followed.*,
    followed.is_stop is true and followed.is_moment is not true as only_ends,
    -- No bag hangs for over a day, so a longer silence is a stop that nobody charted.
    least(
        followed.own_next_minute,
        followed.other_next_minute,
        case when admissions.discharge_minute > followed.start_minute then admissions.discharge_minute end,
        case
            when
                admissions.discharge_minute is not null
                or followed.start_minute + 1440 <= greatest(followed.last_minute, observed.last_minute)
                then followed.start_minute + 1440
        end
    ) as end_minute
from followed
left join observed on followed.source = observed.source and followed.hospitalization_id = observed.hospitalization_id
left join {{ ref('clif_admissions') }} as admissions
    on
        followed.source = admissions.source
        and followed.hospitalization_id = admissions.encounter_id
        and admissions.rejection is null
