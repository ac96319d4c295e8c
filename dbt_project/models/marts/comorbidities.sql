{% set conditions = rows_of('select condition from ' ~ ref('conditions') ~ ' order by condition') %}

-- A stay with no diagnosis code and no history has NULL throughout: unknown is not healthy.
with found as (
    select * from {{ ref('stay_conditions') }}
),

-- A graver form outranks a milder one. Elixhauser leaves out the principal diagnosis; Charlson does not.
weighed as (
    select
        found.stay_key,
        found.condition,
        case
            when not found.is_principal_only and coalesce(graver.is_principal_only, true) then conditions.van_walraven
        end as van_walraven,
        case when graver.stay_key is null then conditions.charlson end as charlson
    from found
    left join {{ ref('conditions') }} as conditions on found.condition = conditions.condition
    left join found as graver on found.stay_key = graver.stay_key and conditions.outranked_by = graver.condition
)

select
    stays.stay_key,
    stays.source,
    stays.stay_id,
    {% for score, name in [('van_walraven', 'elixhauser_van_walraven'), ('charlson', 'charlson')] %}
        cast(sum(case when weighed.stay_key is not null then coalesce(weighed.{{ score }}, 0) end) as integer)
            as {{ name }}{{ ',' if not loop.last }}
    {% endfor %}
    {%- for row in conditions %},
        max(case when weighed.stay_key is not null then coalesce(weighed.condition = '{{ row.condition }}', false) end)
            as {{ row.condition }}
    {%- endfor %}
from {{ ref('core_stays') }} as stays
left join weighed on stays.stay_key = weighed.stay_key
group by stays.stay_key, stays.source, stays.stay_id
