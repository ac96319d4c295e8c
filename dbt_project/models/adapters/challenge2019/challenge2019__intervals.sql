{{ config(enabled=adapter_enabled('challenge2019')) }}

-- The Challenge records no treatments.
select
    'challenge2019' as source,
    cast(null as string) as encounter_id,
    cast(null as integer) as start_minute
where false
