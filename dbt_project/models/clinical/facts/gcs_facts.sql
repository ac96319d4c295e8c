{{ config(materialized='ephemeral') }}

{% set policy = var('intubated_gcs', 'normal') %}
{% if policy not in ('normal', 'lowest_verbal', 'omit') %}
    {% do exceptions.raise_compiler_error('intubated_gcs must be normal, lowest_verbal or omit') %}
{% endif %}

-- The Glasgow Coma Scale, from parts charted at one time or else from a charted total. A tube makes
-- the verbal part untestable; the total is then 15, as in the published cohorts, or as `intubated_gcs` says.
with charted as (
    select observations.*, clocks.clock
    from {{ ref('charted_facts') }} as observations
    cross join {{ both_clocks() }}
    where observations.concept in ('gcs', 'gcs_eye', 'gcs_motor', 'gcs_verbal')
),

support as (
    {{ breathing_support('oxygen_device', valid_minutes=480) }}
),

-- Many charts have no entry for a tube, and give 1. A patient who is ventilated, and not by mask, has one.
-- A source with the feed `untestable_verbal` has such an entry, so its 1 stands.
tubes as (
    select charted.clock, charted.encounter_key, charted.event_minute, charted.known_minute
    from charted
    inner join support on {{ with_support('charted') }}
    inner join {{ ref('core_encounters') }} as encounters on charted.encounter_key = encounters.encounter_key
    where
        charted.concept = 'gcs_verbal'
        and charted.value = 1
        and encounters.source not in (
            select source from {{ ref('meta_feeds') }} where feed = 'untestable_verbal' and scope = 'all'
        )
    group by charted.clock, charted.encounter_key, charted.event_minute, charted.known_minute
    having {{ latest_support('ventilation') }} = 1 and {{ latest_support('oxygen_device') }} is distinct from 2
),

observations as (
    select
        charted.clock,
        charted.encounter_key,
        charted.concept,
        charted.event_minute,
        charted.known_minute,
        case
            when tubes.encounter_key is not null and charted.concept = 'gcs_verbal' and charted.value = 1 then 0
            else charted.value
        end as value,
        charted.origin,
        charted.row_id
    from charted
    left join tubes
        on
            charted.clock = tubes.clock
            and charted.encounter_key = tubes.encounter_key
            and charted.event_minute = tubes.event_minute
            and charted.known_minute = tubes.known_minute
),

-- The first entry of each part, so that a later correction changes nothing already known.
assessments as (
    select
        clock,
        encounter_key,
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
    group by clock, encounter_key, event_minute
),

-- No total comes from parts that are not known.
totals as (
    select clock, encounter_key, event_minute, total_known as known_minute, total as value, origin, row_id
    from assessments
    where total is not null and not coalesce(verbal = 0 and (clock = 'event' or verbal_known <= total_known), false)

    union all

    select
        clock,
        encounter_key,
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

    select
        clock,
        encounter_key,
        event_minute,
        greatest(
            verbal_known,
            least(total_known, case when eye + motor is not null then greatest(eye_known, motor_known) end)
        ),
        15,
        origin,
        row_id
    from assessments
    where verbal = 0 and coalesce(total, eye + motor) is not null and {{ policy == 'normal' }}
)

select clock, encounter_key, 'gcs' as concept, event_minute, known_minute, {{ exact('value') }} as value, origin, row_id
from totals

{% for concept, value, condition in [
    ('gcs_verbal', 'value', 'value > 0'), ('gcs_untestable', 'case when value = 0 then 1 else 0 end', 'true'),
] %}
    union all

    select clock, encounter_key, '{{ concept }}', event_minute, known_minute, {{ exact(value) }}, origin, row_id
    from observations
    where concept = 'gcs_verbal' and {{ condition }}
{% endfor %}
