{# The columns of each wide staging table that hold measurements, named by their concepts. #}

{% macro challenge2019_measurements() %}
    {{ return([
        'heart_rate', 'spo2', 'temperature', 'sbp', 'map', 'dbp', 'resp_rate', 'etco2',
        'base_excess', 'bicarbonate', 'fio2', 'ph', 'paco2', 'sao2', 'ast', 'bun', 'alp', 'calcium',
        'chloride', 'creatinine', 'bilirubin_direct', 'glucose', 'lactate', 'magnesium', 'phosphate',
        'potassium', 'bilirubin', 'troponin_i', 'hematocrit', 'hemoglobin', 'ptt', 'wbc',
        'fibrinogen', 'platelets',
    ]) }}
{% endmacro %}

{% macro eicu_monitor_measurements() %}
    {{ return({
        'vitalperiodic': [
            'heart_rate', 'spo2', 'resp_rate', 'temperature', 'sbp', 'dbp', 'map', 'cvp', 'etco2',
        ],
        'vitalaperiodic': ['sbp', 'dbp', 'map'],
    }) }}
{% endmacro %}

{# With an hour missing or repeated, a Challenge file's rows and labels are no longer the marts' hours. #}
{% macro refuse_broken_records(records) %}
    {% for row in sepsismart.rows_of(
        'select stay_id from ' ~ records ~ ' where file_rows != distinct_hours'
        ~ ' or file_rows != last_hour - first_hour + 1 or first_hour < 1 order by stay_id limit 1'
    ) %}
        {% do exceptions.raise_compiler_error(
            row.stay_id ~ '.psv: ICULOS must hold each hour once, from 1 or later, with none missing'
        ) %}
    {% endfor %}
{% endmacro %}
