{{ config(materialized='sharded') }}

{% set features = concept_features('features_first_day') %}

-- One row per clock and stay, with the columns of features_first_day. NULL means not measured.
with pivoted as (
    select
        clock,
        stay_key
        {%- for feature in features %},
            max(case when concept = '{{ feature.concept }}' then
                {% if feature.statistic == 'mean' -%}
                    cast(value_sum as double) / value_count
                {%- else -%}
                    value_{{ feature.statistic }}
                {%- endif %}
            end) as {{ feature.feature }}
        {%- endfor %}
        {%- for statistic in ['sum', 'max', 'count'] %},
            max(case when concept = 'urine_hours' then value_{{ statistic }} end) as urine_hours_{{ statistic }}
        {%- endfor %}
    from {{ ref('first_day_observations') }}
    where {{ in_shard() }}
    group by clock, stay_key
)

select
    clocks.clock,
    stays.stay_key,
    -- Daily urine thresholds say nothing about a shorter stay.
    case when stays.last_hour >= 24
        then {{ daily_urine('urine_output_sum', 'urine_hours_sum', 'urine_hours_max', 'urine_hours_count') }}
    end as daily_urine
    {%- for feature in features %},
        pivoted.{{ feature.feature }}
    {%- endfor %}
from {{ ref('stay_spans') }} as stays
cross join {{ both_clocks() }}
left join pivoted on stays.stay_key = pivoted.stay_key and clocks.clock = pivoted.clock
where {{ in_shard('stays.stay_key') }}
