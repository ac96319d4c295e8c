with given as (
    {{ union_adapters('locations', {
        'source': ['string', none],
        'encounter_id': ['string', none],
        'start_minute': ['integer', none],
        'end_minute': ['integer', 'null'],
        'setting': ['string', 'null'],
        'care_unit': ['string', 'null'],
        'admitted_at': [time_types().local, 'null'],
        'time_zone': ['string', 'null'],
    }) }}
),

-- With no setting, a unit is a ward unless its name says otherwise.
named as (
    select
        given.*,
        coalesce(
            {{ setting_named('coalesce(setting, care_unit)') }},
            case when setting is null and lower(care_unit) not in ('unknown', 'other') then 'ward' end
        ) as known_setting
    from given
)

select
    source,
    encounter_id,
    start_minute,
    end_minute,
    known_setting as setting,
    care_unit,
    admitted_at,
    time_zone,
    origin,
    row_id,
    part,
    coalesce(rejection, case
        when start_minute is null then 'no time'
        when end_minute < start_minute then 'ends before it starts'
        when known_setting is null then 'no setting that is ed, ward, step_down, icu or theatre'
    end) as rejection
from named
