-- Of two isolates of one organism, the more resistant decides.
with tests as (
    select
        encounter_key,
        specimen_id,
        organism,
        antibiotic,
        min(specimen) as specimen,
        min(is_screen) as is_screen,
        max_by(interpretation, instr('SIR', interpretation)) as interpretation,
        min(event_minute) as event_minute,
        max(known_minute) as known_minute,
        min(origin) as origin,
        min(row_id) as row_id
    from {{ ref('laboratory_rows') }}
    where organism is not null and antibiotic is not null
    group by encounter_key, specimen_id, organism, antibiotic
)

select
    timelines.source,
    timelines.encounter_id,
    timelines.stay_id,
    tests.specimen_id,
    tests.specimen,
    tests.is_screen,
    tests.organism,
    tests.antibiotic,
    tests.interpretation,
    {{ on_every_clock('tests', ['event', 'known']) }},
    tests.origin,
    tests.row_id
from tests
inner join {{ ref('timelines') }} as timelines on {{ on_timeline('tests', 'event_minute') }}
order by tests.encounter_key, tests.event_minute, tests.specimen_id, tests.organism, tests.antibiotic
