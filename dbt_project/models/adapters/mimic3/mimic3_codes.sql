{{ config(enabled=adapter_enabled('mimic3'), materialized='table') }}

{{ mimic_codes('mimic3') }}
