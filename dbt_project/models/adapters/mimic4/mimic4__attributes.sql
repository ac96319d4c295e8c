{{ config(enabled=adapter_enabled('mimic4')) }}

{{ mimic_attributes('mimic4') }}
