{{ config(schema='main') }}

-- One volume that was stored several times counts once: the first entered. `measurements` leaves out the others.
with copies as (
    select
        encounter_key,
        origin,
        row_id,
        part,
        first_value(row_id) over {{ copies_of_a_volume() }} as first_row_id
    from {{ ref('core_observations') }}
    where value is not null and concept in (select concept from {{ ref('all_concepts') }} where kind = 'amount')
)

select encounter_key, origin, row_id, part from copies where row_id != first_row_id
