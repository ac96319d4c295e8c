{{ config(enabled=adapter_enabled('clif')) }}

{% set breathing = clif_breathing_concepts() %}

with codes as (
    select * from {{ ref('clif_codes') }}
),

observations as (
    select
        vitals.source,
        vitals.hospitalization_id,
        coalesce(codes.concept, vitals.vital_category) as code,
        vitals.recorded_dttm as event_dttm,
        vitals.known_dttm,
        vitals.vital_value as value,
        cast(null as string) as value_text,
        cast(null as string) as unit,
        vitals.is_unverified,
        cast(null as string) as item,
        1 as precision_minutes,
        'vitals' as origin,
        vitals.row_id,
        1 as part,
        cast(null as string) as rejection
    from {{ source('clif', 'vitals') }} as vitals
    left join codes on lower(vitals.vital_category) = case when codes.clif_table = 'vitals' then codes.category end

    union all

    select
        labs.source, labs.hospitalization_id,
        coalesce(
            case when lower(labs.lab_specimen_category) in ('urine', 'csf') then 'none' end,
            codes.concept, labs.lab_category, 'LOINC/' || labs.lab_loinc_code
        ),
        coalesce(labs.lab_collect_dttm, labs.lab_order_dttm), labs.lab_result_dttm,
        labs.lab_value_numeric, case when labs.lab_value_numeric is null then labs.lab_value end,
        -- A result with no unit is in the one that CLIF prescribes.
        case when coalesce(codes.unit, '') != '(no units)' then coalesce(labs.reference_unit, codes.unit) end,
        false, null, 1, 'labs', labs.row_id, 1, null
    from {{ source('clif', 'labs') }} as labs
    left join codes on lower(labs.lab_category) = case when codes.clif_table = 'labs' then codes.category end

    union all

    select
        scores.source, scores.hospitalization_id, coalesce(codes.concept, scores.assessment_category),
        scores.recorded_dttm, scores.known_dttm,
        scores.numerical_value, coalesce(scores.categorical_value, scores.text_value),
        null, false, null, 1, 'patient_assessments', scores.row_id, 1, null
    from {{ source('clif', 'patient_assessments') }} as scores
    left join codes
        on
            lower(scores.assessment_category)
            = case when codes.clif_table = 'patient_assessments' then lower(codes.category) end

    -- A row's first setting stands for it.
    {% for concept in breathing %}
        union all

        select
            source, hospitalization_id, '{{ concept }}', recorded_dttm, known_dttm,
            {{ 'null, oxygen_device' if loop.first else concept ~ ', null' }},
            {{ "case when fio2 <= 1 then 'fraction' end" if concept == 'fio2' else 'null' }},
            false, null, 1, 'respiratory_support', row_id,
            case when {{ (breathing[:loop.index0] + ['null']) | join(' is null and ') }} is null then 1 else 2 end,
            null
        from {{ ref('clif_breathing') }}
        where {{ concept }} is not null
    {% endfor %}

    union all

    select
        source, hospitalization_id, 'rrt', recorded_dttm, known_dttm, 1, null, null, false, null, 1,
        'crrt_therapy', row_id, 1, case when blood_flow_rate = 0 then 'an entry that tells nothing' end
    from {{ source('clif', 'crrt_therapy') }}

    union all

    select
        source, hospitalization_id, case when lower(mcs_group) = 'ecmo' then 'ecmo' else 'mechanical_support' end,
        recorded_dttm, null, 1, null, null, false, null, 1, 'ecmo_mcs', row_id, 1,
        case when mcs_group is null then 'an entry that tells nothing' end
    from {{ source('clif', 'ecmo_mcs') }}

    union all

    -- ECMO that returns blood to an artery supports the heart as well.
    select
        source, hospitalization_id, 'mechanical_support', recorded_dttm, null, 1, null, null, false, null, 1,
        'ecmo_mcs', row_id, 2, null
    from {{ source('clif', 'ecmo_mcs') }}
    where
        lower(mcs_group) = 'ecmo'
        and replace(lower(coalesce(ecmo_configuration_category, device_category)), '_', '') like '%va%'

    union all

    select
        source, hospitalization_id, case when lower(output_group) = 'urine' then 'urine_output' else 'other_output' end,
        recorded_dttm, known_dttm, output_volume, null, null, false, output_name, 1, 'output', row_id, 1, null
    from {{ source('clif', 'output') }}

    union all

    -- The medication tables give the intake, and a site that has `output` would count its urine twice.
    select
        source, hospitalization_id,
        case
            when in_out_flag is not false or source in (select source from {{ ref('clif_output_sources') }}) then 'none'
            when regexp_extract(lower(fluid_name), '(urin|foley|void|nephrostomy|urostomy)', 1) != ''
                then 'urine_output'
            else 'other_output'
        end,
        intake_dttm, null, amount, null, null, false, fluid_name, 1, 'intake_output', row_id, 1, null
    from {{ source('clif', 'intake_output') }}

    union all

    select
        source, hospitalization_id, code, event_dttm, known_dttm, value, null, null, is_unverified, item,
        precision_minutes, 'sepsismart_observations', row_id, 1, {{ exported_rejection('rejection') }}
    from {{ source('clif', 'sepsismart_observations') }}
)

select
    source,
    hospitalization_id as encounter_id,
    coalesce(code, '(no category)') as code,
    {{ minutes('event_dttm') }} as event_minute,
    {{ minutes('known_dttm') }} as known_minute,
    value,
    value_text,
    unit,
    is_unverified,
    item,
    precision_minutes,
    origin,
    row_id,
    part,
    rejection
from observations
