with given as (
    {{ union_adapters('stays', {
        'source': ['string', none],
        'stay_id': ['string', none],
        'encounter_id': ['string', none],
        'start_minute': ['integer', none],
        'end_minute': ['integer', 'null'],
        'first_hour': ['integer', '1'],
        'is_timed': ['boolean', 'true'],
        'age_years': ['double', 'null'],
        'sex': ['string', 'null'],
        'care_unit': ['string', 'null'],
        'setting': ['string', 'null'],
        'admitted_at': [time_types().local, 'null'],
        'time_zone': ['string', 'null'],
    }) }}
),

-- A source that lists no stays has them from its locations.
periods as (
    select
        locations.*,
        coalesce(locations.end_minute, lead(locations.start_minute) over in_time, encounters.discharge_minute)
            as left_minute,
        lag(coalesce(locations.end_minute, 2000000000)) over in_time as earlier_end_minute,
        row_number() over in_time as place
    from {{ ref('all_locations') }} as locations
    left join {{ ref('all_encounters') }} as encounters
        on
            locations.source = encounters.source
            and locations.encounter_id = encounters.encounter_id
            and encounters.rejection is null
    where locations.rejection is null and locations.source not in (select source from {{ ref('sources_with_stays') }})
    window in_time as (
        partition by locations.source, locations.encounter_id
        order by locations.start_minute, locations.end_minute nulls last, locations.setting, locations.care_unit
    )
),

-- Theatre does not end a stay.
moves as (
    select periods.*, lag(setting) over (partition by source, encounter_id order by place) as earlier_setting
    from periods
    where setting != 'theatre'
),

-- Nor does a move between ICUs, or a gap in the record of up to 12 hours.
numbered as (
    select
        moves.*,
        sum(case when earlier_setting = 'icu' and start_minute <= earlier_end_minute + 720 then 0 else 1 end)
            over (partition by source, encounter_id order by place) as stay_number
    from moves
    where setting = 'icu'
)

select * from given

union all

select
    source,
    concat(encounter_id, '-', stay_number),
    encounter_id,
    min(start_minute),
    case when count(left_minute) = count(*) then max(left_minute) end,
    1,
    true,
    null,
    null,
    min_by(care_unit, place),
    'icu',
    min_by(admitted_at, start_minute),
    min(time_zone),
    min(origin),
    min_by(row_id, place),
    2,
    null
from numbered
group by source, encounter_id, stay_number
