{{ config(materialized='by_source') }}

select source, stay_id, hour, sofa, {{ sofa_components() | join(', ') }}, caveat, stay_key
from {{ ref('retrospective_sofa') }}
where hour is not null
