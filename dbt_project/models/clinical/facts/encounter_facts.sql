{{ config(schema='main', alias='stored_facts', materialized='view') }}

-- Everything about an encounter, as values of concepts on its own clock. Each fact is stored once, in one of two
-- tables.
select encounter_key, concept, event_minute, known_minute, value, origin, row_id, cast(null as string) as only_clock
from {{ stored('core_observations') }}
where
    value is not null
    and not is_unverified
    and concept not in {{ recomputed_concepts() }}
    and concept not in {{ concepts_where("kind = 'amount'") }}

union all

select encounter_key, concept, event_minute, known_minute, value, origin, row_id, only_clock
from {{ stored('derived_facts') }}
