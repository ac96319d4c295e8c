{{ config(enabled=adapter_enabled('fhir'), materialized='table') }}

-- Bundles repeat what they share, and a later export repeats what has changed. The latest version holds.
with resources as (
    select source, resource_type, id, row_id, updated, tags like ';status=deleted;%' as is_deleted
    from {{ source('fhir', 'resources') }}
    where part = 1
),

repeated as (
    select source, resource_type, id
    from {{ source('fhir', 'resources') }}
    where part = 1
    group by source, resource_type, id
    having count(*) > 1 or max(tags like ';status=deleted;%')
),

versions as (
    select
        resources.*,
        max(resources.is_deleted) over (partition by resources.source, resources.resource_type, resources.id)
            as is_gone,
        row_number() over (
            partition by resources.source, resources.resource_type, resources.id
            order by resources.updated desc nulls last, resources.row_id desc
        ) as age
    from resources
    inner join repeated
        on
            resources.source = repeated.source
            and resources.resource_type = repeated.resource_type
            and resources.id = repeated.id
)

select
    source,
    resource_type,
    row_id,
    case when is_gone then 'deleted at the source' else 'repeated, or replaced by a later version' end as reason
from versions
where is_gone or age > 1
