{{ config(materialized='sharded') }}

{% set parts = [
    'respiration', 'coagulation', 'liver', 'cardiovascular', 'cns', 'renal_by_creatinine', 'renal_by_urine',
] %}

-- The hourly SOFA that a rise is measured on. A part that goes unmeasured keeps its last points for two more days.
-- Otherwise the gap between two tests that are over a day apart would be a recovery, and the second test a rise.
with carried as (
    select
        clock,
        stay_key,
        hour
        {#- The latest points are the last digit of the largest such number. #}
        {%- for part in parts %},
            max(10 * (hour + 100) + {{ part }}) over two_days % 10 as {{ part }}
        {%- endfor %}
    from {{ ref('sofa') }}
    where {{ in_shard() }} and hour is not null
    window two_days as (partition by clock, stay_key order by hour rows 48 preceding)
)

select clock, stay_key, hour, {{ total_of(parts[:5] + ['greatest(renal_by_creatinine, renal_by_urine)']) }} as sofa
from carried
