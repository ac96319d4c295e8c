{{ config(enabled=adapter_enabled('clif')) }}

{{ outcomes_of_admissions('select * from ' ~ ref('clif_admissions') ~ ' where rejection is null', 'hospitalization') }}
