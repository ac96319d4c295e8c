{{ config(schema='main', materialized='sharded') }}

{% set inputs = [
    ('respiration', 'pf_ratio', 1), ('respiration', 'pf_ratio_ventilated', 1), ('coagulation', 'platelets', 1),
    ('liver', 'bilirubin', -1), ('cardiovascular', 'map', 1), ('cardiovascular', 'norepinephrine', -1),
    ('cardiovascular', 'epinephrine', -1), ('cardiovascular', 'dopamine', -1), ('cardiovascular', 'dobutamine', -1),
    ('cardiovascular', 'noted_cardiovascular', -1), ('cns', 'gcs', 1), ('renal', 'creatinine', -1),
] %}

-- The source rows behind label_sepsis. Antibiotics, cultures and codes are listed for every stay, the first two
-- with no definition, since they bear on all. Organ rows are the worst of the day up to the hour that decided the
-- label, or up to the stay's highest SOFA.
with labels as (
    select labels.*, definitions.organ_failure
    from {{ ref('label_sepsis') }} as labels
    inner join {{ ref('all_sepsis_definitions') }} as definitions on labels.definition = definitions.definition
    where {{ in_shard('labels.stay_key') }} and definitions.method = 'clinical'
),

scores as (
    select * from {{ ref('sofa') }} where {{ in_shard() }} and clock = 'event'
),

peaks as (
    select stay_key, max_by(hour, sofa * 100000 - hour) as hour
    from scores
    where hour is not null
    group by stay_key
),

deciding_hours as (
    select
        labels.stay_key,
        labels.definition,
        labels.organ_failure = 'sofa2' as is_sofa2,
        case
            when labels.organ_failure = 'sofa2' then {{ hour_of('coalesce(labels.organ_failure_minute, 1440)') }}
            when labels.organ_failure != 'first_day'
                then coalesce({{ hour_of('labels.organ_failure_minute') }}, peaks.hour)
        end as hour
    from labels
    inner join peaks on labels.stay_key = peaks.stay_key
),

inputs as (
    {% for component, concept, direction in inputs %}
        select '{{ component }}' as component, '{{ concept }}' as concept, {{ direction }} as direction
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

candidates as (
    select
        hours.stay_key,
        hours.hour,
        inputs.component,
        facts.concept,
        facts.event_minute,
        facts.value,
        facts.origin,
        facts.row_id,
        row_number() over (
            partition by hours.stay_key, hours.hour, facts.concept
            order by
                facts.value * inputs.direction asc, facts.event_minute asc,
                facts.origin asc nulls last, facts.row_id asc nulls last
        ) as choice
    from (select distinct stay_key, hour from deciding_hours) as hours
    inner join {{ ref('facts') }} as facts on hours.stay_key = facts.stay_key
    inner join inputs on facts.concept = inputs.concept
    inner join {{ ref('all_concepts') }} as concepts on facts.concept = concepts.concept
    where
        {{ in_shard('facts.stay_key') }}
        and coalesce(facts.only_clock, 'event') = 'event'
        and facts.value > 0
        and facts.event_minute
        between coalesce(60 * (hours.hour - 24) + 1, -60 * concepts.lookback_hours) and 60 * coalesce(hours.hour, 24)
),

worst as (
    select stay_key, hour, component, concept, event_minute, value, origin, row_id
    from candidates
    where choice = 1

    union all

    select stay_key, hour, 'renal', 'urine_output', 60 * coalesce(hour, 24), daily_urine, null, null
    from {{ ref('sofa_inputs') }}
    where {{ in_shard() }} and clock = 'event' and daily_urine is not null
),

sofa2_systems as (
    select
        deciding_hours.*,
        parts.component,
        case parts.component
            {% for component in sofa2_components() %}
                when '{{ component }}' then sofa2.{{ component }}
            {% endfor %}
        end as points
    from deciding_hours
    inner join {{ ref('sofa2') }} as sofa2
        on deciding_hours.stay_key = sofa2.timeline_key and deciding_hours.hour = sofa2.hour
    cross join (
        {% for component in sofa2_components() %}
            select '{{ component }}' as component
            {{ 'union all' if not loop.last }}
        {% endfor %}
    ) as parts
    where deciding_hours.is_sofa2
),

evidence as (
    select
        deciding_hours.stay_key,
        deciding_hours.definition,
        'organ' as kind,
        worst.event_minute,
        1 as precision_minutes,
        worst.concept as item,
        cast(nullif(worst.value, {{ unknown_dose() }}) as double) as value,
        worst.component,
        case worst.component
            {% for component in sofa_components() %}
                when '{{ component }}' then scores.{{ component }}
            {% endfor %}
        end as points,
        coalesce(deciding_hours.hour, 24) as sofa_hour,
        worst.origin,
        worst.row_id
    from deciding_hours
    inner join worst
        on deciding_hours.stay_key = worst.stay_key and deciding_hours.hour is not distinct from worst.hour
    inner join scores
        on deciding_hours.stay_key = scores.stay_key and deciding_hours.hour is not distinct from scores.hour
    where not deciding_hours.is_sofa2

    union all

    -- The lowest GCS of a day may be a sedated one, which SOFA-2 passes over. A system with no row gives its points.
    select
        systems.stay_key,
        systems.definition,
        'organ',
        coalesce(worst.event_minute, 60 * systems.hour),
        1,
        coalesce(worst.concept, concat('sofa2_', systems.component)),
        cast(nullif(coalesce(worst.value, systems.points), {{ unknown_dose() }}) as double),
        systems.component,
        systems.points,
        systems.hour,
        worst.origin,
        worst.row_id
    from sofa2_systems as systems
    left join worst
        on
            systems.stay_key = worst.stay_key
            and systems.hour = worst.hour
            and worst.component = case systems.component
                when 'kidney' then 'renal' when 'hemostasis' then 'coagulation' else systems.component
            end
    where systems.points is not null

    union all

    select
        labels.stay_key, labels.definition, 'organ', events.event_minute - stays.start_minute, 1, events.item,
        events.value, null, null, null, events.origin, events.row_id
    from {{ ref('label_sepsis') }} as labels
    inner join {{ ref('all_sepsis_definitions') }} as definitions
        on labels.definition = definitions.definition and definitions.method = 'cdc_ase'
    inner join {{ ref('core_stays') }} as stays on labels.stay_key = stays.stay_key
    inner join {{ ref('ase_criteria') }} as events
        on
            stays.encounter_key = events.encounter_key
            and labels.culture_minute + stays.start_minute = events.culture_minute
    where {{ in_shard('labels.stay_key') }} and events.item is not null

    union all

    select
        timeline_key, null, 'antibiotic', start_minute, precision_minutes, code, null, null, null, null, origin, row_id
    from {{ ref('antibiotics') }}
    where {{ in_shard('timeline_key') }}

    union all

    select
        timeline_key,
        null,
        'culture',
        event_minute,
        precision_minutes,
        case when is_blood then 'blood_culture' when is_screen then 'screen' else 'culture' end,
        null,
        null,
        null,
        null,
        origin,
        row_id
    from {{ ref('culture_draws') }}
    where {{ in_shard('timeline_key') }}

    union all

    select distinct
        timeline_key, definition, 'doubt', start_minute, precision_minutes, name,
        null, null, null, null, origin, row_id
    from {{ ref('doubtful_suspicions') }}
    where {{ in_shard('timeline_key') }}

    union all

    select stay_key, definition, 'code', null, null, code, null, null, null, null, origin, row_id
    from {{ ref('sepsis_diagnoses') }}
    where {{ in_shard() }}
)

select
    stays.source,
    stays.stay_id,
    evidence.definition,
    evidence.kind,
    evidence.event_minute,
    evidence.precision_minutes,
    evidence.item,
    evidence.value,
    concepts.unit,
    evidence.component,
    evidence.points,
    evidence.sofa_hour,
    evidence.origin,
    evidence.row_id,
    evidence.stay_key
from evidence
inner join {{ ref('core_stays') }} as stays on evidence.stay_key = stays.stay_key
left join {{ ref('all_concepts') }} as concepts on evidence.kind = 'organ' and evidence.item = concepts.concept
