{{ config(materialized='sharded') }}

{% set policy = var('intubated_gcs', 'normal') %}
{% if policy not in ('normal', 'lowest_verbal', 'omit') %}
    {% do exceptions.raise_compiler_error('intubated_gcs must be normal, lowest_verbal or omit') %}
{% endif %}

-- The Glasgow Coma Scale, from parts charted at one time or else from a charted total. A tube makes
-- the verbal part untestable; the total is then 15, as in the published cohorts, or as `intubated_gcs` says.
with observations as (
    select * from {{ ref('stay_observations') }}
    where {{ in_shard() }} and concept in ('gcs', 'gcs_eye', 'gcs_motor', 'gcs_verbal')
),

-- The first entry of each part, so that a later correction changes nothing already known.
assessments as (
    select
        stay_key,
        event_minute,
        {% for part, concept in [
            ('total', 'gcs'), ('eye', 'gcs_eye'), ('motor', 'gcs_motor'), ('verbal', 'gcs_verbal')
        ] %}
            min_by(value, case when concept = '{{ concept }}' then cast(known_minute as bigint) * 100 + value end)
                as {{ part }},
            min(case when concept = '{{ concept }}' then known_minute end) as {{ part }}_known,
        {% endfor %}
        min(origin) as origin,
        min(row_id) as row_id
    from observations
    group by stay_key, event_minute
),

totals as (
    select stay_key, event_minute, total_known as known_minute, total as value, origin, row_id
    from assessments
    where total is not null and not coalesce(verbal = 0 and verbal_known <= total_known, false)

    union all

    select
        stay_key,
        event_minute,
        greatest(eye_known, motor_known, verbal_known),
        eye + motor + greatest(verbal, 1),
        origin,
        row_id
    from assessments
    where
        eye + motor + verbal is not null
        and case
            when verbal = 0 then {{ policy == 'lowest_verbal' }}
            else total is null or total_known > greatest(eye_known, motor_known, verbal_known)
        end

    union all

    select stay_key, event_minute, verbal_known, 15, origin, row_id
    from assessments
    where verbal = 0 and {{ policy == 'normal' }}

    union all

    -- With a part left out, the total can be no higher than this. Only hindsight shows that the part
    -- never came, so the row has no known time.
    select stay_key, event_minute, null, coalesce(eye, 4) + coalesce(motor, 6) + verbal, origin, row_id
    from assessments
    where verbal > 0 and total is null and eye + motor is null
)

select stay_key, 'gcs' as concept, event_minute, known_minute, {{ exact('value') }} as value, origin, row_id
from totals

union all

select
    stay_key,
    'gcs_untestable',
    event_minute,
    known_minute,
    {{ exact('case when value = 0 then 1 else 0 end') }},
    origin,
    row_id
from observations
where concept = 'gcs_verbal'
