{{ config(schema='main', alias='stored_definitions') }}

{% set rows = definition_rows() %}
{% for name, own in own_features().items() %}
    {% do rows.append(('own', name, own.sql, own.get('description', ''))) %}
{% endfor %}

-- One row per definition in macros/features, and per feature of the var `features`. A warehouse keeps its own.
-- noqa: disable=LT05
select definitions.*
from (
    values
    {%- for row in rows %}
        ({% for text in row %}{{ text_literal(text) }}{{ ', ' if not loop.last }}{% endfor %}){{ ',' if not loop.last }}
    {%- endfor %}
) as definitions (applies_to, name, sql, description)
