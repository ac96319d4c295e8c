{{ config(enabled=adapter_enabled('mimic3')) }}

-- The Social Security death file covers at least 90 days after discharge.
{{ mimic_outcomes('mimic3', followed_days=90) }}
