{{ config(enabled=adapter_enabled('fhir'), materialized='table') }}

with location_keys as (
    select * from {{ fhir_targets(fhir_resources('Location')) }} as locations
),

-- A bed is part of a room, and that of a unit. The name of a site or a building tells no setting.
levels as (
    select
        source,
        target_key,
        parent,
        case when coalesce(place, '') != 'site' then name end as name,
        place,
        coalesce(setting, case
            when coalesce(place, '') != 'site'
                then coalesce({{ setting_named('value_text') }}, {{ setting_named('name') }})
        end) as setting
    from location_keys
),

units as (
    select
        own.source,
        own.target_key,
        case when own.place = 'bed' then own.name end as bed,
        coalesce(
            {% for level in ['own', 'up', 'top'] %}
                nullif({{ level }}.setting, 'ward'),
            {% endfor %}
            {% for level in ['own', 'up', 'top'] %}
                {{ level }}.setting, case when {{ level }}.place = 'unit' then 'ward' end{{ ',' if not loop.last }}
            {% endfor %}
        ) as setting,
        coalesce(
            {% for level in ['own', 'up', 'top'] %}
                case when coalesce({{ level }}.place, '') != 'bed' then {{ level }}.name end,
            {% endfor %}
            own.name
        ) as care_unit
    from levels as own
    left join levels as up on own.source = up.source and own.parent = up.target_key
    left join levels as top on up.source = top.source and up.parent = top.target_key
)

select
    places.source,
    places.encounter as visit_id,
    {{ fhir_minute('places', 'start') }} as start_minute,
    {{ fhir_end_minute('places') }} as end_minute,
    places.start_offset as utc_offset,
    coalesce(nullif(places.kind, 'outpatient'), units.setting, {{ setting_named('places.name') }}) as setting,
    coalesce(units.care_unit, places.name) as care_unit,
    units.bed,
    'Encounter' as origin,
    places.row_id,
    places.part,
    coalesce({{ fhir_refusal('places') }}, case
        when places.target is not null and units.target_key is null and places.name is null
            then 'refers to a Location that is missing'
    end) as rejection
from {{ fhir_resources('Encounter') }} as places
left join units on places.source = units.source and places.target = units.target_key
where places.part > 1
