{% macro step_down_words() -%}
    step[ _-]?down|intermediate|high[ _-]?dependency|progressive|^(sdu|hdu|imc|imcu|pcu)( |$)
{%- endmacro %}

{# The care setting that a word, or the name of a unit, tells. NULL if it tells none. #}
{% macro setting_named(text) -%}
    case
        {%- for setting, words in [
            ('step_down', sepsismart.step_down_words()),
            ('icu', '(icu|ccu|csru)([^a-z]|$)|^itu([^a-z]|$)|intensive|critical|coronary care'),
            ('ed', '^(ed|er|a ?& ?e)([^a-z]|$)|emergency($|[ _-](department|dept|room|unit))'),
            ('theatre', 'theat(re|er)|operating|^or([^a-z]|$)|pacu|recovery|procedur|cath lab'),
            ('ward', 'ward|floor|inpatient|general'),
        ] %}
            when regexp_extract(lower(trim({{ text }})), '({{ words }})', 1) != '' then '{{ setting }}'
        {%- endfor %}
    end
{%- endmacro %}
