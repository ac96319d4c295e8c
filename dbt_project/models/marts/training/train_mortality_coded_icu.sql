{{ config(materialized=view_unless_asked('table')) }}

{{ mortality_set('coded', 'died_icu') }}
