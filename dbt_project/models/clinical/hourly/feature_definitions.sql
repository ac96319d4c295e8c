{{ config(schema='main', alias='stored_definitions') }}

{% set rows = definition_rows() %}
{% for name, own in own_features().items() %}
    {% do rows.append(('own', name, own.sql, own.get('description', ''))) %}
{% endfor %}

-- One row per definition in macros/features, and per feature of the var `features`. A warehouse keeps its own.
{{ definitions_table(rows) }}
