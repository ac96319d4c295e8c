-- The minutes at which an encounter has two entries with the same names. They are few, and only their entries need
-- sorting to find the copies. Names that share a hash merely add a minute.
with repeated as (
    select encounters.encounter_key, entries.start_minute as minute
    from {{ ref('all_intervals') }} as entries
    inner join {{ ref('core_encounters') }} as encounters
        on entries.source = encounters.source and entries.encounter_id = encounters.encounter_id
    where not entries.is_order
    group by encounters.encounter_key, entries.start_minute, hash(entries.code, entries.name, entries.item)
    having count(*) > 1
)

select distinct encounter_key, minute from repeated
