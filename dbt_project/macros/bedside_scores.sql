{# Thresholds that serve both the hourly scores (latest values) and the first-day ones (worst values). #}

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
