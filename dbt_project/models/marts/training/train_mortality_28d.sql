{{ config(materialized=view_unless_asked('table')) }}

{{ mortality_set('sepsis', 'died_28d') }}
