{# Sepsis-induced coagulopathy (Iba 2017 and 2019), and the ISTH's score of overt DIC (Taylor 2001, with the D-dimer of 2025). #}

{# The concepts that the two scores read, and which of their extremes is the worse. #}
{% macro coagulation_extremes() %}
    {{ return({'platelets': 'min', 'inr': 'max', 'pt': 'max', 'fibrinogen': 'min', 'd_dimer': 'max'}) }}
{% endmacro %}

{# `of` stands before the name of each part of SOFA. #}
{% macro sic_organs(of) -%}
    {{ sepsismart.total_of([of ~ 'respiration', of ~ 'cardiovascular', of ~ 'liver', of ~ 'renal']) }}
{%- endmacro %}

{# `of` has the SQL of each concept's worst value. #}
{% macro sic_points(of, organs) -%}
    case when {{ of.platelets }} < 100 then 2 when {{ of.platelets }} < 150 then 1 when {{ of.platelets }} >= 150 then 0 end
    + case when {{ of.inr }} > 1.4 then 2 when {{ of.inr }} > 1.2 then 1 when {{ of.inr }} <= 1.2 then 0 end
    + least({{ organs }}, 2)
{%- endmacro %}

{# Each part's SQL, and the most that it can earn. Without a prothrombin time, the INR gives it as a multiple of the normal one. #}
{% macro dic_parts(of) %}
    {% set normal, limit = var('normal_pt_seconds', 12.5) | float, var('normal_d_dimer', 500) | float %}
    {% set prolonged = 'round(coalesce(' ~ of.pt ~ ', ' ~ of.inr ~ ' * ' ~ normal ~ ') - ' ~ normal ~ ', 2)' %}
    {% set parts = [] %}
    {% for value, bands in [
        (of.platelets, [('< 50', 2), ('< 100', 1)]),
        (of.d_dimer, [('> 7 * ' ~ limit, 3), ('> 3 * ' ~ limit, 2)]),
        (prolonged, [('>= 6', 2), ('>= 3', 1)]),
        (of.fibrinogen, [('< 100', 1)]),
    ] %}
        {% set points -%}
            case {% for test, earned in bands %}when {{ value }} {{ test }} then {{ earned }} {% endfor -%}
            when {{ value }} is not null then 0 end
        {%- endset %}
        {% do parts.append((points, bands[0][1])) %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}

{% macro dic_points(of) -%}
    {{ sepsismart.dic_parts(of) | map('first') | join(' + ') }}
{%- endmacro %}

{# With a test that was not done at its fewest points, and at its most. #}
{% macro dic_at_least(of) -%}
    case when coalesce({{ of.values() | join(', ') }}) is not null
        then {{ sepsismart.total_of(sepsismart.dic_parts(of) | map('first') | list) }}
    end
{%- endmacro %}

{% macro dic_at_most(of) -%}
    {% for points, most in sepsismart.dic_parts(of) %}coalesce({{ points }}, {{ most }}){{ ' + ' if not loop.last }}{% endfor %}
{%- endmacro %}


{# From the worst value of the last 24 hours, or else the latest while it holds. #}
{% macro coagulation_definitions() %}
    {% set of = {} %}
    {% for concept, extreme in sepsismart.coagulation_extremes().items() %}
        coalesce({{ concept }}__{{ extreme }}_24h, {{ concept }}__value) as clotting__{{ concept }};
        {% do of.update({concept: 'clotting__' ~ concept}) %}
    {% endfor %}

    {{ sepsismart.sic_points(of, sepsismart.sic_organs('sofa_')) }} as sic;

    {{ sepsismart.dic_points(of) }} as dic;
    {{ sepsismart.dic_at_least(of) }} as dic_at_least;
    {{ sepsismart.dic_at_most(of) }} as dic__highest;
    greatest({{ of | join('__latest_of_hour, ') }}__latest_of_hour) >> 41 as clotting__drawn_minute;
{% endmacro %}
