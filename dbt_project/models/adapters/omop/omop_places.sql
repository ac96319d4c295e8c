{{ config(enabled=adapter_enabled('omop'), materialized='ephemeral') }}

with sites as (
    select source, care_site_id, min(care_site_name) as name, min(place_of_service_concept_id) as concept_id
    from {{ source('omop', 'care_site') }}
    group by source, care_site_id
),

details as (
    select
        details.*,
        sites.name as care_unit,
        {{ omop_minute('details.visit_detail_start') }} as start_minute,
        {{ omop_minute('details.visit_detail_end') }} as end_minute,
        -- A concept may only say "inpatient", and the unit's name more.
        coalesce(
            nullif(nullif(kinds.meaning, 'ward'), 'outpatient'),
            nullif(nullif(services.meaning, 'ward'), 'outpatient'),
            {{ setting_named('sites.name') }},
            {{ setting_named('concepts.name') }},
            {{ setting_named('details.visit_detail_source_value') }},
            case when coalesce(kinds.meaning, '') != 'outpatient' and details.visit_detail_concept_id != 0
                then 'ward' end
        ) as setting
    from {{ source('omop', 'visit_detail') }} as details
    left join sites on details.source = sites.source and details.care_site_id = sites.care_site_id
    {{ join_omop_term('kinds', 'visit', 'details.visit_detail_concept_id') }}
    {{ join_omop_term('services', 'visit', 'sites.concept_id') }}
    {{ join_omop_concept('concepts', 'details', 'visit_detail_concept_id') }}
),

compared as (
    select
        details.*,
        count(care_unit) over (partition by source, visit_occurrence_id) > 0 as has_units,
        source in (select dated.source from {{ ref('omop_dated_sources') }} as dated) as is_dated
    from details
)

select
    compared.source,
    visit_occurrence_id as visit_id,
    start_minute,
    -- For a patient who is still there, the CDM has the time of the extract as the end.
    case
        when open_visits.meaning is not null then null
        when (is_dated or visit_detail_end_datetime is null) and {{ is_midnight('end_minute') }} then end_minute + 1440
        else end_minute
    end as end_minute,
    0 as utc_offset,
    setting,
    care_unit,
    'visit_detail' as origin,
    row_id,
    1 as part,
    -- Beside the units, some sites list services and the admission itself as details.
    case when has_units and care_unit is null and coalesce(setting, '') != 'icu' then 'names no unit' end as rejection
from compared
{{ join_omop_term('open_visits', 'visit_type', 'compared.visit_detail_type_concept_id') }}
