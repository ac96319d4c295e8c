{{ config(materialized='ephemeral') }}

select stay_key, source, stay_id, {{ each_integer('first_hour', 'last_hour') }} as hour
from {{ ref('stay_spans') }}
