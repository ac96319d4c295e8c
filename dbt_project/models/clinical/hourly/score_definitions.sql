{{ config(schema='main', alias='stored_score_definitions') }}

-- One row per definition in macros/scores. A warehouse keeps its own.
-- noqa: disable=LT05
select definitions.*
from (
    values
    {%- for row in score_definition_rows() %}
        ({% for text in row %}{{ text_literal(text) }}{{ ', ' if not loop.last }}{% endfor %}){{ ',' if not loop.last }}
    {%- endfor %}
) as definitions (applies_to, name, sql, description)
