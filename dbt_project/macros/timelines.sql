{# How the marts of facts place each one in its admission. These macros read a row of `timelines`. #}

{% macro on_timeline(facts, minute) -%}
    {{ facts }}.encounter_key = timelines.encounter_key
    and {{ facts }}.{{ minute }} between timelines.first_minute and timelines.last_minute
{%- endmacro %}

{# For each name, `NAME_minute` from the stay's start, `hospital_NAME_minute` and `NAME_at`. #}
{% macro on_every_clock(facts, names) -%}
    {%- for name in names %}
        {{ facts }}.{{ name }}_minute - timelines.zero_minute as {{ name }}_minute,
    {%- endfor %}
    {%- for name in names %}
        {{ facts }}.{{ name }}_minute - timelines.admit_minute as hospital_{{ name }}_minute,
    {%- endfor %}
    {%- for name in names %}
        {{ sepsismart.time_on_calendar(facts ~ '.' ~ name ~ '_minute') }} as {{ name }}_at{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}

{% macro time_on_calendar(minute) -%}
    {{ sepsismart.local_time(minute ~ ' + timelines.minutes_to_calendar', 'timelines.time_zone') }}
{%- endmacro %}

{# A mart of facts, with `encounter_key` and the `zero_minute` that puts its minutes back on the encounter's clock. #}
{% macro with_zero_minute(mart) -%}
    select facts.*, zeros.encounter_key, zeros.zero_minute
    from {{ ref(mart) }} as facts
    inner join (
        select distinct source, encounter_id, stay_id, encounter_key, zero_minute from {{ ref('timelines') }}
    ) as zeros
        on
            facts.source = zeros.source
            and facts.encounter_id = zeros.encounter_id
            and coalesce(facts.stay_id, '') = coalesce(zeros.stay_id, '')
{%- endmacro %}
