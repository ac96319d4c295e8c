{# The smallest exact value marks a drug that runs at an unknown dose: above off, below any real dose. #}
{% macro unknown_dose() -%}
    0.0001
{%- endmacro %}

{# Hour h covers the minutes (60(h-1), 60h]. Integer division would round -30 the wrong way. #}
{% macro hour_of(minute) -%}
    cast(ceil(cast({{ minute }} as double) / 60) as integer)
{%- endmacro %}

{# Placeholders such as the year 9999 stay far away, and the difference of two minutes still fits an integer. #}
{% macro bounded_minute(minute) -%}
    cast(case when {{ minute }} > 1e9 then 1e9 when {{ minute }} < -1e9 then -1e9 else {{ minute }} end as integer)
{%- endmacro %}

{# A time this far from its admission is a placeholder or a slip, such as 1900. #}
{% macro ten_years() -%}
    3653 * 1440
{%- endmacro %}

{# A death 50 years away is a slip of the pen: it tells neither when the patient died, nor that they lived. #}
{% macro death_is_a_slip(outcomes, start_minute) -%}
    abs(cast({{ outcomes }}.death_minute as bigint) - {{ start_minute }}) > 5 * {{ sepsismart.ten_years() }}
{%- endmacro %}

{# The number in text such as '40%', '<0.5' or '≥ 90'; NULL for anything else. #}
{% macro number_in(text) -%}
    {{ sepsismart.leading_number(text, ' *%? *$') }}
{%- endmacro %}

{% macro leading_number(text, followed_by='') -%}
    try_cast(regexp_extract({{ text }}, '^ *[<>≤≥]?=? *([+-]?[0-9]*[.]?[0-9]+){{ followed_by }}', 1) as double)
{%- endmacro %}

{# What follows the number in '2.5 mmol/L', '2.5 mmol/L H' or '2.5 (H)', as a unit's key: mmol/l, mmol/l and (h). #}
{% macro word_after_number(text) -%}
    {{ sepsismart.unit_key("regexp_extract(" ~ text ~ ", '(?i)^ *[<>≤≥]?=? *[+-]?[0-9]*[.]?[0-9]+ *(.+?)( +[(]?(hh?|ll?|high|low)[)]?| *[*↑↓]+)? *$', 1)") }}
{%- endmacro %}

{# How a laboratory marks a result as high or low. #}
{% macro result_flags() -%}
    ('h', 'hh', 'l', 'll', 'high', 'low', '(h)', '(l)', '(high)', '(low)', '*', '↑', '↓')
{%- endmacro %}

{% macro text_literal(text) -%}
    '{{ escape_single_quotes(text | string | replace('\\', '\\\\') if target.type == 'spark' else text | string) }}'
{%- endmacro %}

{# An age over 89 could name a patient, so it is 90. An impossible one is NULL. #}
{% macro readable_age(years) -%}
    case when {{ years }} between 0 and 89 then {{ years }} when {{ years }} between 89 and 120 then 90 end
{%- endmacro %}

{# A number cannot be read as a sex, since hospitals code it both ways. #}
{% macro readable_sex(sex) -%}
    case
        when lower(trim({{ sex }})) in ('female', 'f', 'woman') then 'female'
        when lower(trim({{ sex }})) in ('male', 'm', 'man') then 'male'
    end
{%- endmacro %}

{#
    A unit as units.csv spells it. UCUM's annotations, as in {beats}/min, mean nothing, and its 1 is no unit.
    D-dimer units (DDU) are half the usual ones, so that annotation stays.
#}
{% macro unit_key(unit) -%}
    {%- set plain = "replace(replace(replace(replace(lower(" ~ unit ~ "), ' ', ''), 'µ', 'u'), 'μ', 'u'), '{ddu}', 'ddu')" -%}
    nullif({{ sepsismart.replace_every(plain, '[.]?[{][^}]*[}]|^1$', '') }}, '')
{%- endmacro %}

{# Why a value that the source did record could not be used. #}
{% macro unreadable_reasons() -%}
    (
        'text that is no number or known term', 'unknown unit', 'below the plausible range', 'above the plausible range'
    )
{%- endmacro %}

{# Why a row that the source did record could not be placed in time. #}
{% macro untimed_reasons() -%}
    ('no time', 'a time years from the admission')
{%- endmacro %}

{# A note tells of a treatment, but not when it began. #}
{% macro only_noted() -%}
    'named in a note, with no time of its own'
{%- endmacro %}

{# Scores count an unmeasured part as 0, as published. #}
{% macro total_of(parts) -%}
    {% for part in parts %}coalesce({{ part }}, 0){{ ' + ' if not loop.last }}{% endfor %}
{%- endmacro %}

{% macro sofa_components() %}
    {{ return(['respiration', 'coagulation', 'liver', 'cardiovascular', 'cns', 'renal']) }}
{% endmacro %}

{% macro both_clocks() -%}
    (values ('event'), ('known')) as clocks (clock)
{%- endmacro %}

{# The number in a prescribed dose such as '1,000' or '4.5 g'. A range, such as '250-500', has none. #}
{% macro prescribed_amount(text) -%}
    try_cast(replace(
        regexp_extract({{ text }}, '^ *(([1-9][0-9]{0,2}(,[0-9]{3})+|[0-9]*)([.][0-9]+)?)[A-Za-z()/ ]*$', 1), ',', ''
    ) as double)
{%- endmacro %}
