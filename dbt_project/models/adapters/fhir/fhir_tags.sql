{{ config(enabled=adapter_enabled('fhir'), materialized='table') }}

-- The patterns meet the few distinct sets of tags, not the many resources.
with matches as (
    select
        used.tags,
        terms.field,
        min_by(terms.meaning, concat(cast(terms.priority as string), terms.pattern)) as meaning
    from (select distinct tags from {{ source('fhir', 'resources') }}) as used
    inner join {{ ref('fhir_terms') }} as terms on lower(used.tags) like concat('%;', terms.pattern, ';%')
    group by used.tags, terms.field
)

select
    tags
    {%- for field in fhir_tag_fields() %},
        max(case when field = '{{ field }}' then meaning end) as {{ field }}
    {%- endfor %}
from matches
group by tags
