{{ config(schema='main') }}

-- One volume that was stored several times counts once: the first entered. `measurements` leaves out the others.
with copies as (
    select
        encounter_key,
        origin,
        row_id,
        part,
        row_number() over (
            partition by encounter_key, concept, code, item, event_minute, value order by known_minute, row_id
        ) as copy_number
    from {{ ref('core_observations') }}
    where value is not null and concept in (select concept from {{ ref('all_concepts') }} where kind = 'amount')
)

select encounter_key, origin, row_id, part from copies where copy_number > 1
