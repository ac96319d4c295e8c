{{ config(enabled=adapter_enabled('eicu')) }}

with stays as (
    select * from {{ ref('stg_eicu__patient') }}
),

treatments as (
    {{ eicu_meanings('treatment', ref('stg_eicu__treatment'), 'path') }}
),

circulation as (
    {{ eicu_meanings('circulation', ref('stg_eicu__treatment'), 'path') }}
),

high_flows as (
    select distinct stay_id, event_offset
    from {{ ref('stg_eicu__nursecharting') }}
    where
        code = 'nurse:O2 Admin Device|O2 Admin Device'
        and regexp_extract(lower(value_text), '(hi(gh)?[ -]?flo|hf|vapotherm|optiflow|airvo)', 1) != ''
),

-- The row beside a sedation score names its scale.
sedation_scales as (
    select
        stay_id,
        event_offset,
        case upper(min(value_text)) when 'RASS' then 'rass' when 'SAS' then 'riker_sas' end as code
    from {{ ref('stg_eicu__nursecharting') }}
    where code = 'nurse:Sedation Scale/Score/Goal|Sedation Scale'
    group by stay_id, event_offset
    having min(value_text) = max(value_text)
),

-- eICU converts some results of these tests and not others, and multiplies CRP where it should divide.
labs as (
    select
        lab.*,
        codes.code is not null and lab.sent_unit is not null and lab.value_text is not null as read_as_sent
    from {{ ref('stg_eicu__lab') }} as lab
    left join {{ ref('codes_eicu') }} as codes on lab.code = codes.code and codes.unit is null
),

observations as (
    select
        stay_id,
        code,
        event_offset,
        known_offset,
        case when not read_as_sent then value end as value,
        value_text,
        case when read_as_sent then sent_unit else unit end as unit,
        'lab' as origin,
        row_id,
        1 as part
    from labs

    union all

    -- A coma score that could not be taken is charted as its total.
    select
        nurse.stay_id,
        case
            when nurse.code = 'nurse:Sedation Scale/Score/Goal|Sedation Score' then coalesce(scales.code, nurse.code)
            -- One field holds litres or percent. Only a high-flow cannula gives over 20 L/min, and none over 60.
            when nurse.code != 'nurse:O2 L/%|O2 L/%' then coalesce(untestable.meaning, nurse.code)
            when instr(nurse.value_text, '%') > 0 then 'fio2'
            when try_cast(nurse.value_text as double) > case when high_flows.stay_id is null then 20 else 60 end
                then 'fio2'
            else nurse.code
        end,
        nurse.event_offset,
        nurse.known_offset,
        null,
        nurse.value_text,
        null,
        'nursecharting',
        nurse.row_id,
        1
    from {{ ref('stg_eicu__nursecharting') }} as nurse
    left join {{ ref('eicu_terms') }} as untestable
        on untestable.field = 'untestable' and lower(nurse.value_text) = untestable.pattern
    left join sedation_scales as scales on nurse.stay_id = scales.stay_id and nurse.event_offset = scales.event_offset
    left join high_flows on nurse.stay_id = high_flows.stay_id and nurse.event_offset = high_flows.event_offset

    union all

    select stay_id, code, event_offset, known_offset, null, value_text, null, 'respiratorycharting', row_id, 1
    from {{ ref('stg_eicu__respiratorycharting') }}

    union all

    select stay_id, code, event_offset, event_offset, null, value_text, null, 'physicalexam', row_id, 1
    from {{ ref('stg_eicu__physicalexam') }}

    union all

    {% for table in ['careplangeneral', 'respiratorycare'] %}
        select stay_id, code, event_offset, event_offset, null, null, null, '{{ table }}', row_id, 1
        from {{ ref('stg_eicu__' ~ table) }}

        union all
    {% endfor %}

    select
        stay_id, coalesce(treatments.meaning, nullif(circulation.meaning, 'none'), path), event_offset, event_offset,
        null, null, null, 'treatment', row_id, 1
    from {{ ref('stg_eicu__treatment') }}
    left join treatments on path = treatments.term
    left join circulation on path = circulation.term

    union all

    -- A note gives a band of doses. That earns SOFA's points and turns the flag on, but is no dose.
    select stay_id, 'noted_vasopressor', event_offset, event_offset, null, null, null, 'treatment', row_id, 2
    from {{ ref('stg_eicu__treatment') }}
    inner join circulation on path = circulation.term
    where circulation.meaning in ('noted_2', 'noted_3', 'noted_4')

    {% for concept in ['weight', 'height'] %}
        union all

        select stay_id, '{{ concept }}', 0, 0, {{ concept }}, null, null, 'patient', null, 2
        from stays
        where {{ concept }} is not null
    {% endfor %}
),

with_outputs as (
    -- A note's path names its drug.
    select observations.*, notes.path as item
    from observations
    left join {{ ref('stg_eicu__treatment') }} as notes
        on case when observations.code = 'noted_vasopressor' then observations.row_id end = notes.row_id

    union all

    select stay_id, code, event_offset, known_offset, value, null, null, 'intakeoutput', row_id, 1, path
    from {{ ref('eicu_flowsheet') }}
    where not is_intake

    {% for table, measurements in eicu_monitor_measurements().items() %}
        union all

        select stay_id, code, event_offset, event_offset, value, null, null, '{{ table }}', row_id, part, null
        from (
            {{ one_row_per_value(ref('stg_eicu__' ~ table), ['stay_id', 'event_offset', 'row_id'], measurements) }}
        ) as cells
    {% endfor %}
)

select
    'eicu' as source,
    stays.encounter_id,
    observations.code,
    stays.start_minute + observations.event_offset as event_minute,
    stays.start_minute + observations.known_offset as known_minute,
    observations.value,
    observations.value_text,
    observations.unit,
    observations.item,
    observations.origin in ('vitalperiodic', 'vitalaperiodic') as is_unverified,
    observations.origin,
    observations.row_id,
    observations.part,
    case
        when observations.origin = 'treatment' and observations.code in ('antibiotic', 'culture', 'blood_culture')
            then {{ only_noted() }}
    end as rejection
from with_outputs as observations
left join stays on observations.stay_id = stays.stay_id
