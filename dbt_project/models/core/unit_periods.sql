{% set never = 2147483647 %}

-- Where each patient was, as periods that never overlap, on the encounter's clock.
with located as (
    select encounters.encounter_key, given.start_minute, given.end_minute, given.setting, given.care_unit
    from {{ ref('all_locations') }} as given
    inner join {{ ref('core_encounters') }} as encounters
        on given.source = encounters.source and given.encounter_id = encounters.encounter_id
    where given.rejection is null
),

-- A stay is a location too, unless the source's own locations show it.
periods as (
    select * from located

    union all

    select encounter_key, start_minute, end_minute, setting, care_unit
    from {{ ref('core_stays') }} as stays
    where
        is_timed
        and problem is null
        and not exists (
            select 1 from located
            where
                located.encounter_key = stays.encounter_key
                and located.setting = stays.setting
                and located.start_minute < coalesce(stays.end_minute, {{ never }})
                and coalesce(located.end_minute, {{ never }}) > stays.start_minute
        )
),

ended as (
    select
        periods.*,
        coalesce(
            periods.end_minute,
            min(periods.start_minute) over (
                partition by periods.encounter_key order by periods.start_minute
                range between 1 following and unbounded following
            ),
            encounters.discharge_minute,
            {{ never }}
        ) as left_minute
    from periods
    inner join {{ ref('core_encounters') }} as encounters on periods.encounter_key = encounters.encounter_key
),

cuts as (
    select encounter_key, minute, lead(minute) over (partition by encounter_key order by minute) as next_minute
    from (
        select encounter_key, start_minute as minute from ended
        union distinct
        select encounter_key, left_minute from ended
    ) as moves
),

-- Of periods that overlap, the patient has moved on to the later one, and returns when that ends.
pieces as (
    select
        cuts.*,
        ended.setting,
        ended.care_unit,
        row_number() over (
            partition by cuts.encounter_key, cuts.minute
            order by ended.start_minute desc, ended.left_minute asc, ended.setting asc, ended.care_unit asc nulls last
        ) as choice
    from cuts
    inner join ended
        on
            cuts.encounter_key = ended.encounter_key
            and cuts.minute >= ended.start_minute
            and cuts.minute < ended.left_minute
),

chosen as (
    select
        pieces.*,
        concat_ws(' ', setting, care_unit) as place,
        lag(concat_ws(' ', setting, care_unit)) over in_time as earlier_place,
        lag(next_minute) over in_time as earlier_end_minute
    from pieces
    where choice = 1
    window in_time as (partition by encounter_key order by minute)
),

-- A change of bed within a unit is no move.
numbered as (
    select
        chosen.*,
        cast(
            sum(case when earlier_end_minute = chosen.minute and earlier_place = place then 0 else 1 end)
                over (partition by encounter_key order by minute) as integer
        ) as location_number
    from chosen
)

select
    encounter_key,
    location_number,
    setting,
    care_unit,
    min(minute) as start_minute,
    nullif(max(next_minute), {{ never }}) as end_minute
from numbered
group by encounter_key, location_number, setting, care_unit
