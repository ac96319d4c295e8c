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
