-- SOFA for every row of sofa_inputs, by the thresholds in macros/features/scores.sql.
-- An unmeasured component is NULL, and 0 in the total.
with parts as (
    select
        clock,
        stay_key,
        hour,
        carried_sofa
        {%- for part, points in sofa_points().items() %},
            {{ points | trim }} as {{ part }}
        {%- endfor %}
    from {{ ref('sofa_inputs') }}
),

components as (
    select parts.*, greatest(renal_by_creatinine, renal_by_urine) as renal
    from parts
)

select components.*, {{ total_of(sofa_components()) }} as sofa
from components
