{{ config(materialized='ephemeral') }}

-- One row per source, code and concept that it gives. A plateau pressure is a number, and a sign of ventilation too.
-- `later_parts` is added to a fact's `part`, so that a raw row is still counted once.
with codes as (
    select * from {{ ref('code_map') }}
),

seconds as (
    select source, code, concept, {{ unit_key('unit') }} as unit, value from {{ ref('second_concepts') }}
)

select source, code, concept, unit, value, usual_unit, factor, is_standard, 0 as later_parts
from codes

{% for condition in [
    "seconds.source is null and codes.concept = seconds.code",
    "codes.code = seconds.code and instr(concat(' ', seconds.source, ' '), concat(' ', codes.source, ' ')) > 0",
    "codes.code = concat('MIMIC-IV/', seconds.code) and instr(seconds.source, 'mimic4') > 0",
] %}
    union all

    select codes.source, codes.code, seconds.concept, seconds.unit, seconds.value, null, 1, false, {{ 100 * loop.index }}
    from codes
    inner join seconds on {{ condition }}
    where codes.concept != seconds.concept
{% endfor %}
