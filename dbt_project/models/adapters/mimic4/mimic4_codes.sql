{{ config(enabled=adapter_enabled('mimic4'), materialized='table') }}

{{ mimic_codes('mimic4') }}
