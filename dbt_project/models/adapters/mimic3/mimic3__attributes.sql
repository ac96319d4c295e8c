{{ config(enabled=adapter_enabled('mimic3')) }}

{{ mimic_attributes('mimic3') }}
