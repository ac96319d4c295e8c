-- An encounter arrives when it gets its bed.
select encounter_id, patient_id, admit_minute + shift as admit_minute, admitted as arrival
from core.encounters inner join beds using (encounter_key)
