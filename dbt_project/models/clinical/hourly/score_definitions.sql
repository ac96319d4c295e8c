{{ config(schema='main', alias='stored_score_definitions') }}

-- One row per definition in macros/scores. A warehouse keeps its own.
{{ definitions_table(score_definition_rows()) }}
