select distinct source, step, description
from {{ ref('registry_rules') }}
