{{ config(materialized=long_view()) }}

{% set form = var('sic_form', 2019) | int %}
{% if form not in (2017, 2019) %}
    {% do exceptions.raise_compiler_error('sic_form must be 2017 or 2019') %}
{% endif %}

-- Sepsis-induced coagulopathy and overt DIC in each stay. macros/scores/coagulation.sql has the points.
with results as (
    {{ scores_as_they_happened([
        'clotting__platelets', 'clotting__inr', 'clotting__drawn_minute', 'dic', 'dic_at_least', 'dic__highest',
    ], hours_before=0) }}
),

hours as (
    select
        results.*,
        coalesce(results.clotting__drawn_minute, results.minute - 60) as result_minute,
        {{ sic_points({'platelets': 'clotting__platelets', 'inr': 'clotting__inr'}, '0') }} as sic_by_blood,
        {{ sic_points({'platelets': 'clotting__platelets', 'inr': 'clotting__inr'}, sic_organs('sofa.')) }} as sic
    from results
    inner join {{ stored('sofa_hourly') }} as sofa on results.timeline_key = sofa.stay_key and results.hour = sofa.hour
),

judged as (
    select
        source,
        stay_id,
        max(sic) as sic,
        min(case when sic >= 4 {{ 'and sic_by_blood > 2' if form == 2017 }} then minute end) as sic_onset_minute,
        max(dic) as dic,
        max(dic_at_least) as dic_at_least,
        cast(min(case when dic_at_least >= 5 then result_minute end) as integer) as dic_onset_minute,
        -- A test that was not done leaves the question open only beside an abnormal one.
        max(dic_at_least > 0 and dic__highest >= 5) as may_be_overt,
        min(dic__highest) < 5 as was_ruled_out
    from hours
    group by source, stay_id
)

select
    stays.source,
    stays.encounter_id,
    stays.stay_id,
    case when judged.sic is not null then judged.sic_onset_minute is not null end as has_sic,
    judged.sic,
    judged.sic_onset_minute,
    case
        when judged.dic_onset_minute is not null then true
        when judged.was_ruled_out and not judged.may_be_overt then false
    end as has_overt_dic,
    judged.dic,
    judged.dic_at_least,
    judged.dic_onset_minute,
    coalesce({{ without_hours('stays') }}, case
        when judged.sic is null then 'platelets and INR were not both measured'
        when judged.dic_onset_minute is null and judged.may_be_overt
            then 'a test that was not done could have shown overt DIC'
    end) as reason,
    stays.stay_key
from {{ stored('stays') }} as stays
left join judged on stays.source = judged.source and stays.stay_id = judged.stay_id
