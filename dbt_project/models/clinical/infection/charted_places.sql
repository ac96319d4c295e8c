{{ config(materialized='ephemeral') }}

select encounters.encounter_key, encounters.admit_minute, sites.*
from {{ ref('core_encounters') }} as encounters
inner join {{ ref('site_charting') }} as sites on encounters.source = sites.source and encounters.site = sites.site
