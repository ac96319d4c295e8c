{{ config(enabled=adapter_enabled('mimic4')) }}

-- State records give deaths for a year after a patient's last discharge.
{{ mimic_outcomes('mimic4', followed_days=365) }}
