{{ config(enabled=adapter_enabled('challenge2019')) }}

-- The Challenge records no diagnoses or history.
select
    'challenge2019' as source,
    cast(null as string) as encounter_id,
    cast(null as string) as name
where false
