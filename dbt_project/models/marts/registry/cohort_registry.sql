-- A patient whose outcome is unknown stays in, so that a study can report bounds.
select stay_key, source, stay_id, patient_id
from {{ ref('registry_patients') }}
where stay_key not in (select stay_key from {{ ref('registry_exclusions') }})
