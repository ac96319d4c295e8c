{{ config(enabled=adapter_enabled('omop'), materialized='table') }}

{{ locations_of_visits(ref('omop_visits'), ref('omop_places'), 'visit_occurrence') }}
