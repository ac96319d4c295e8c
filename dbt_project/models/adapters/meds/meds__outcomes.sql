{{ config(enabled=adapter_enabled('meds')) }}

{{ outcomes_of_admissions('select * from ' ~ ref('meds_admissions') ~ ' where rejection is null', 'events') }}
