{{ config(enabled=adapter_enabled('fhir'), materialized='table') }}

{{ locations_of_visits(ref('fhir_visits'), ref('fhir_places'), 'Encounter') }}
