{{ config(enabled=adapter_enabled('eicu')) }}

select
    microlabid as row_id,
    patientunitstayid as stay_id,
    culturetakenoffset as event_offset,
    culturesite as specimen,
    organism,
    antibiotic,
    sensitivitylevel as interpretation
from {{ optional_source('eicu', 'microlab', {'antibiotic': 'string', 'sensitivitylevel': 'string'}) }}
