{{ config(materialized=view_unless_asked('table'), meta={'increment': 'whole'}) }}

{{ mortality_set('coded', 'died_icu') }}
