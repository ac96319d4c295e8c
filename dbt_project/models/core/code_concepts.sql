{{ config(materialized='ephemeral') }}

-- One row per source, code and concept that it gives. A plateau pressure is a number, and a sign of ventilation too.
-- `later_parts` is added to a fact's `part`, so that a raw row is still counted once.
with codes as (
    select * from {{ ref('code_map') }}
),

seconds as (
    select
        listed.source,
        listed.code,
        systems.code_system || '/' || listed.code as published_code,
        listed.concept,
        {{ unit_key('listed.unit') }} as unit,
        listed.value
    from {{ ref('second_concepts') }} as listed
    left join {{ ref('code_systems') }} as systems on instr(listed.source, systems.codes_of) > 0
)

select source, code, concept, unit, value, usual_unit, factor, is_standard, 0 as later_parts
from codes

{% for condition in [
    "seconds.source is null and codes.concept = seconds.code",
    "codes.code = seconds.code and instr(concat(' ', seconds.source, ' '), concat(' ', codes.source, ' ')) > 0",
    "codes.code = seconds.published_code",
] %}
    union all

    select
        codes.source, codes.code, seconds.concept, seconds.unit, seconds.value, null, 1, false, {{ 100 * loop.index }}
    from codes
    inner join seconds on {{ condition }}
    where codes.concept != seconds.concept
{% endfor %}
