{# The smallest exact value marks a drug that runs at an unknown dose: above off, below any real dose. #}
{% macro unknown_dose() -%}
    0.0001
{%- endmacro %}

{# Hour h covers the minutes (60(h-1), 60h]. Integer division would round -30 the wrong way. #}
{% macro hour_of(minute) -%}
    cast(ceil(cast({{ minute }} as double) / 60) as integer)
{%- endmacro %}

{# The number in text such as '40%', '<0.5' or '>= 90'; NULL for anything else. #}
{% macro number_in(text) -%}
    try_cast(regexp_extract({{ text }}, '^ *[<>]?=? *(-?[0-9]*[.]?[0-9]+) *%? *$', 1) as double)
{%- endmacro %}

{# A unit as units.csv spells it. #}
{% macro unit_key(unit) -%}
    nullif(replace(replace(replace(lower({{ unit }}), ' ', ''), 'µ', 'u'), 'μ', 'u'), '')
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
