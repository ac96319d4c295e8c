{{ config(materialized='sharded') }}

{% set criteria = ['creatinine', 'urine', 'dialysis'] %}

-- The highest KDIGO stage of each stay. macros/scores/kidney.sql has the criteria.
with hours as (
    {{ scores_as_they_happened([
        'aki_stage', 'aki_stage_creatinine', 'aki_stage_urine',
        'aki__creatinine', 'aki__baseline_7d', 'urine__flow_6h',
        'aki__creatinine_minute', 'aki__urine_minute', 'aki__dialysis_minute',
    ]) }}
),

staged as (
    select
        timeline_key as stay_key,
        cast(max(aki_stage) as integer) as stage,
        cast(max(aki_stage_creatinine) as integer) as stage_creatinine,
        cast(max(aki_stage_urine) as integer) as stage_urine,
        -- The first creatinine of the highest stage.
        {% for value, name in [('aki__creatinine', 'creatinine'), ('aki__baseline_7d', 'baseline_creatinine')] %}
            min_by({{ value }}, minute - 10000000 * aki_stage_creatinine) as {{ name }},
        {% endfor %}
        min(urine__flow_6h) as lowest_urine_flow
        {%- for criterion in criteria %},
            cast(min(aki__{{ criterion }}_minute) as integer) as {{ criterion }}_minute
        {%- endfor %}
    from hours
    group by timeline_key
),

judged as (
    select
        stays.source,
        stays.encounter_id,
        stays.stay_id,
        stays.stay_key,
        staged.stage,
        staged.stage_creatinine,
        staged.stage_urine,
        staged.creatinine,
        staged.baseline_creatinine,
        staged.lowest_urine_flow,
        {% for criterion in criteria %}
            staged.{{ criterion }}_minute,
        {% endfor %}
        coalesce({{ without_hours('stays') }}, case
            when conditions.end_stage_renal_disease then 'the kidneys had already failed for good'
            when staged.stage is null then 'neither a second creatinine nor a flow of urine was measured'
        end) as obstacle
    from {{ stored('stays') }} as stays
    inner join {{ stored('comorbidities') }} as conditions on stays.stay_key = conditions.stay_key
    left join staged on stays.stay_key = staged.stay_key
    where {{ in_shard('stays.stay_key') }}
)

select
    source,
    encounter_id,
    stay_id,
    case when obstacle is null then stage end as stage,
    coalesce(obstacle, case
        when stage > 0 then concat('by ', concat_ws(
            ' and '
            {%- for criterion in criteria %},
                case when {{ criterion }}_minute is not null then '{{ criterion }}' end
            {%- endfor %}
        ))
        when stage_urine is null then 'no injury by creatinine; the flow of urine is unknown'
        when stage_creatinine is null then 'no injury by urine; there is no second creatinine'
        else 'no injury'
    end) as reason,
    case when obstacle is null then least(creatinine_minute, urine_minute, dialysis_minute) end as onset_minute,
    stage_creatinine,
    stage_urine,
    creatinine,
    baseline_creatinine,
    lowest_urine_flow,
    {% for criterion in criteria %}
        {{ criterion }}_minute,
    {% endfor %}
    stay_key
from judged
