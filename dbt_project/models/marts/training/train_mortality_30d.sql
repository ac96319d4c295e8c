{{ config(materialized=view_unless_asked('table'), meta={'increment': 'whole'}) }}

{{ mortality_set('sepsis', 'died_30d') }}
