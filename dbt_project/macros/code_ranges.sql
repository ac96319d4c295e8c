{#
    A code lies in a seed's range of prefixes, as the publications list them: 425.4 to 425.9, or C00 to C26.
    Ranges compare as text, so a seed splits one that would take in a lettered code: C7A lies in C77 to C80.
#}
{% macro in_code_range(codes, ranges) -%}
    {{ codes }}.code_system = {{ ranges }}.code_system
    and substr({{ codes }}.code, 1, length({{ ranges }}.first_prefix))
        between {{ ranges }}.first_prefix and {{ ranges }}.last_prefix
{%- endmacro %}
