{# The calendar day of a minute, by a row of `ase_admissions` that is called `admissions`. Admission is on day 1. #}
{% macro ase_day(minute) -%}
    cast(floor(({{ minute }} - admissions.midnight_minute) / 1440e0) + 1 as integer)
{%- endmacro %}

{# The part of the CKD-EPI 2021 eGFR that depends on creatinine. Age cancels out of a ratio of two. #}
{% macro egfr_factor(creatinine) -%}
    case sex
        {%- for sex, knee, slope in [('female', 0.7, -0.241), ('male', 0.9, -0.302)] %}
            when '{{ sex }}'
                then power({{ creatinine }} / {{ knee }}e0, case when {{ creatinine }} < {{ knee }} then {{ slope }} else -1.2 end)
        {%- endfor %}
    end
{%- endmacro %}

{# The event counts calendar days, so its onset is in the community up to 48 hours from `minute`, and not from admission. #}
{% macro ase_midnights() -%}
    select distinct definitions.definition, criteria.encounter_key, criteria.midnight_minute - 1 as minute
    from {{ ref('ase_criteria') }} as criteria
    inner join {{ ref('all_sepsis_definitions') }} as definitions on definitions.method = 'cdc_ase'
{%- endmacro %}
