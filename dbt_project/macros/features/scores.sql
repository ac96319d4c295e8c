{# Thresholds that serve the features, the labels and the first-day scores alike. #}

{# The concepts that SOFA scores, and which of their extremes is the worse. #}
{% macro sofa_extremes() %}
    {{ return({
        'pf_ratio': 'min', 'pf_ratio_ventilated': 'min', 'platelets': 'min', 'bilirubin': 'max', 'map': 'min',
        'norepinephrine': 'max', 'epinephrine': 'max', 'dopamine': 'max', 'dobutamine': 'max',
        'noted_cardiovascular': 'max', 'gcs': 'min', 'creatinine': 'max',
    }) }}
{% endmacro %}

{# Vincent 1996. `of` stands before the name of each worst value. An unmeasured part is NULL. #}
{% macro sofa_points(of='') %}
    {# Ventilation gates only 3 and 4. #}
    {% set respiration %}
        case
            when {{ of }}pf_ratio_ventilated < 100 then 4
            when {{ of }}pf_ratio_ventilated < 200 then 3
            when {{ of }}pf_ratio < 300 then 2
            when {{ of }}pf_ratio < 400 then 1
            when {{ of }}pf_ratio is not null then 0
        end
    {% endset %}
    {% set coagulation %}
        case
            when {{ of }}platelets < 20 then 4
            when {{ of }}platelets < 50 then 3
            when {{ of }}platelets < 100 then 2
            when {{ of }}platelets < 150 then 1
            when {{ of }}platelets is not null then 0
        end
    {% endset %}
    {% set liver %}
        case
            when {{ of }}bilirubin >= 12 then 4
            when {{ of }}bilirubin >= 6 then 3
            when {{ of }}bilirubin >= 2 then 2
            when {{ of }}bilirubin >= 1.2 then 1
            when {{ of }}bilirubin is not null then 0
        end
    {% endset %}
    {# A drug at an unknown dose earns the fewest points that it can. #}
    {% set cardiovascular %}
        case
            when {{ of }}dopamine > 15 or {{ of }}epinephrine > 0.1 or {{ of }}norepinephrine > 0.1
                or {{ of }}noted_cardiovascular = 4 then 4
            when {{ of }}dopamine > 5 or {{ of }}epinephrine > 0 or {{ of }}norepinephrine > 0
                or {{ of }}noted_cardiovascular = 3 then 3
            when {{ of }}dopamine > 0 or {{ of }}dobutamine > 0 or {{ of }}noted_cardiovascular = 2 then 2
            when {{ of }}map < 70 then 1
            when {{ of }}map is not null then 0
        end
    {% endset %}
    {% set cns %}
        case
            when {{ of }}gcs < 6 then 4
            when {{ of }}gcs < 10 then 3
            when {{ of }}gcs < 13 then 2
            when {{ of }}gcs < 15 then 1
            when {{ of }}gcs is not null then 0
        end
    {% endset %}
    {% set renal_by_creatinine %}
        case
            when {{ of }}creatinine >= 5 then 4
            when {{ of }}creatinine >= 3.5 then 3
            when {{ of }}creatinine >= 2 then 2
            when {{ of }}creatinine >= 1.2 then 1
            when {{ of }}creatinine is not null then 0
        end
    {% endset %}
    {% set renal_by_urine %}
        case
            when {{ of }}daily_urine < 200 then 4
            when {{ of }}daily_urine < 500 then 3
            when {{ of }}daily_urine is not null then 0
        end
    {% endset %}
    {{ return({
        'respiration': respiration, 'coagulation': coagulation, 'liver': liver, 'cardiovascular': cardiovascular,
        'cns': cns, 'renal_by_creatinine': renal_by_creatinine, 'renal_by_urine': renal_by_urine,
    }) }}
{% endmacro %}

{#
    A day's urine, scaled to 24 hours, from the sum, the longest and the number of the periods that its entries cover.
    It is NULL unless the charting covers 18 hours. A gap of over 4 hours that is also over twice the usual one is a
    lapse in the charting, and its excess is not covered. Irrigant that has not come back can make the sum negative.
#}
{% macro daily_urine(volume, hours, longest, periods) -%}
    {%- set others = 'cast(' ~ hours ~ ' - ' ~ longest ~ ' as double)' %}
    {%- set usual = others ~ ' / nullif(' ~ periods ~ ' - 1, 0)' %}
    {%- set covered = '(' ~ others ~ ' + least(' ~ longest ~ ', greatest(4, 2 * ' ~ usual ~ ')))' -%}
    cast(
        case when {{ covered }} >= 18 and {{ volume }} >= 0 then cast({{ volume }} as double) * 24 / {{ covered }} end
        as decimal(18, 4)
    )
{%- endmacro %}

{# Seymour 2016. Altered mentation is any GCS below 15. #}
{% macro qsofa(resp_rate, sbp, gcs) -%}
    case when {{ resp_rate }} >= 22 then 1 else 0 end
    + case when {{ sbp }} <= 100 then 1 else 0 end
    + case when {{ gcs }} < 15 then 1 else 0 end
{%- endmacro %}

{# Bone 1992. `low` and `high` are the column suffixes of each concept's extremes. #}
{% macro sirs(low, high) -%}
    case when temperature_{{ low }} < 36 or temperature_{{ high }} > 38 then 1 else 0 end
    + case when heart_rate_{{ high }} > 90 then 1 else 0 end
    + case when resp_rate_{{ high }} > 20 or paco2_{{ low }} < 32 then 1 else 0 end
    + case when wbc_{{ low }} < 4 or wbc_{{ high }} > 12 or bands_{{ high }} > 10 then 1 else 0 end
{%- endmacro %}
