{{ config(schema='main') }}

-- A drug or a fluid is in `treatments`, even where a source charts it as an observation.
select concept, unit
from {{ ref('all_concepts') }}
where concept not in (select concept from {{ ref('all_ingredients') }} where pattern = '%')
