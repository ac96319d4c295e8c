{{ config(enabled=adapter_enabled('eicu')) }}

-- Each unit stay names the place before it and the place after it, but not how long the patient was there.
with stays as (
    select
        patient.*,
        lag(end_minute) over in_time as earlier_end_minute,
        lead(start_minute) over in_time as next_start_minute
    from {{ ref('stg_eicu__patient') }} as patient
    window in_time as (partition by encounter_id order by start_minute, stay_id)
),

{% for column in ['admit_source', 'next_place'] %}
    {{ column }}s as (
        {{ eicu_meanings('setting', 'stays', column) }}
    ),
{% endfor %}

locations as (
    select
        stays.encounter_id,
        greatest(
            coalesce(stays.earlier_end_minute, 0),
            stays.start_minute - case admit_sources.meaning when 'ed' then 1440 when 'theatre' then 360 end
        ) as start_minute,
        stays.start_minute as end_minute,
        admit_sources.meaning as setting
    from stays
    inner join admit_sources on stays.admit_source = admit_sources.term

    union all

    select
        stays.encounter_id,
        stays.end_minute,
        coalesce(stays.next_start_minute, stays.discharge_minute),
        next_places.meaning
    from stays
    inner join next_places on stays.next_place = next_places.term
)

select 'eicu' as source, locations.*, 'patient' as origin, 2 as part
from locations
where end_minute > start_minute
