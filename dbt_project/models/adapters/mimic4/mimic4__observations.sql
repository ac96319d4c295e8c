{{ config(enabled=adapter_enabled('mimic4')) }}

with codes as (
    select * from {{ ref('mimic4_codes') }}
),

terms as (
    select * from {{ ref('mimic_terms') }}
),

labevents as (
    select
        events.*,
        coalesce(events.encounter_id, admission_windows.encounter_id) as found_encounter_id
    from {{ ref('stg_mimic4__labevents') }} as events
    left join ({{ mimic_admission_windows('mimic4') }}) as admission_windows
        on {{ mimic_in_admission_window('events') }}
),

-- A gas counts as arterial from the moment that its specimen is reported to be.
arterial_specimens as (
    select labs.specimen_id, min(labs.store_minute) as store_minute
    from {{ ref('stg_mimic4__labevents') }} as labs
    inner join codes on labs.code = codes.code and codes.concept = 'specimen'
    inner join terms on terms.meaning = 'arterial' and upper(labs.value_text) = terms.term
    group by labs.specimen_id
),

labs as (
    select
        labevents.*,
        coalesce(codes.concept in ('pao2', 'paco2', 'sao2'), false) as must_be_arterial
    from labevents
    left join codes on labevents.code = codes.code
),

observations as (
    select
        encounter_id,
        code,
        event_minute,
        store_minute as known_minute,
        value,
        value_text,
        unit,
        cast(null as string) as item,
        1 as precision_minutes,
        'chartevents' as origin,
        row_id,
        1 as part,
        case when value is null and value_text is null then 'no value' end as rejection
    from {{ ref('stg_mimic4__chartevents') }}

    union all

    select
        labs.found_encounter_id,
        case when labs.must_be_arterial and arterial.specimen_id is null then labs.code || ':venous' else labs.code end,
        labs.event_minute,
        greatest(labs.store_minute, case when labs.must_be_arterial then arterial.store_minute end),
        labs.value,
        labs.value_text,
        labs.unit,
        null,
        1,
        'labevents',
        labs.row_id,
        1,
        null
    from labs
    left join arterial_specimens as arterial on labs.specimen_id = arterial.specimen_id

    union all

    select
        outputs.encounter_id,
        coalesce(codes.code, 'other_output'),
        outputs.event_minute,
        outputs.store_minute,
        outputs.value,
        null,
        outputs.unit,
        outputs.code,
        1,
        'outputevents',
        outputs.row_id,
        1,
        null
    from {{ ref('stg_mimic4__outputevents') }} as outputs
    left join codes on outputs.code = codes.code
)

select
    'mimic4' as source,
    observations.*
from observations
