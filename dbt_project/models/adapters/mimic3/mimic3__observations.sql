{{ config(enabled=adapter_enabled('mimic3')) }}

with codes as (
    select * from {{ ref('mimic3_codes') }}
),

terms as (
    select * from {{ ref('mimic_terms') }}
),

admission_windows as (
    {{ mimic_admission_windows('mimic3') }}
),

venous_gases as (
    select distinct labevents.patient_id, labevents.event_minute
    from {{ ref('stg_mimic3__labevents') }} as labevents
    inner join codes on labevents.code = codes.code and codes.concept = 'specimen'
    inner join terms on terms.meaning = 'venous' and upper(labevents.value_text) = terms.term
),

labs as (
    select
        coalesce(labevents.encounter_id, admission_windows.encounter_id) as encounter_id,
        case
            when venous_gases.patient_id is not null and codes.concept in ('pao2', 'paco2', 'sao2')
                then concat(labevents.code, ':venous')
            else labevents.code
        end as code,
        labevents.event_minute,
        labevents.value,
        labevents.value_text,
        labevents.unit,
        labevents.row_id
    from {{ ref('stg_mimic3__labevents') }} as labevents
    left join codes on labevents.code = codes.code
    left join venous_gases
        on labevents.patient_id = venous_gases.patient_id and labevents.event_minute = venous_gases.event_minute
    left join admission_windows on {{ mimic_in_admission_window('labevents') }}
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
        case
            -- CareVue leaves the flag NULL on good rows.
            when error_flag = 1 then 'flagged as an error'
            when value is null and value_text is null then 'no value'
        end as rejection
    from {{ ref('stg_mimic3__chartevents') }}

    union all

    select encounter_id, code, event_minute, null, value, value_text, unit, null, 1, 'labevents', row_id, 1, null
    from labs

    union all

    select
        outputs.encounter_id,
        -- Every output counts toward the balance, whatever its item.
        case when codes.code is null or codes.concept = 'rrt' then 'other_output' else codes.code end,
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
        case when outputs.error_flag = 1 then 'flagged as an error' end
    from {{ ref('stg_mimic3__outputevents') }} as outputs
    left join codes on outputs.code = codes.code

    union all

    -- What dialysis removed is an output, and shows the treatment too.
    select
        outputs.encounter_id, outputs.code, outputs.event_minute, outputs.store_minute, outputs.value, null, null, null,
        1, 'outputevents', outputs.row_id, 2, case when outputs.error_flag = 1 then 'flagged as an error' end
    from {{ ref('stg_mimic3__outputevents') }} as outputs
    inner join codes on outputs.code = codes.code and codes.concept = 'rrt'
    where outputs.value is not null
)

select
    'mimic3' as source,
    observations.*
from observations
