{{ config(enabled=adapter_enabled('fhir'), materialized='table') }}

with codings as (
    select source, codes, coding, coding_number, split_part(coding, '|', 1) as system
    from {{ each_line('(select distinct source, codes from ' ~ source('fhir', 'resources') ~ ')', 'codes', 'coding') }}
        as listed
),

systems as (
    {{ term_meanings('fhir_terms', 'system', 'codings', 'system') }}
),

-- A code of a system that we do not know is spelled as FHIR's searches spell it: system|code.
spelled as (
    select
        codings.*,
        systems.meaning as vocabulary,
        substr(codings.coding, length(codings.system) + 2) as bare_code,
        coalesce(systems.meaning || '/' || substr(codings.coding, length(codings.system) + 2), codings.coding) as code
    from codings
    left join systems on codings.system = systems.term
),

{% for field in ['procedure', 'test'] %}
    {{ field }}s as (
        {{ term_meanings('fhir_terms', field, 'spelled', 'code') }}
    ),
{% endfor %}

-- Of several codings, a user's own seed decides first, and then the first that has a concept.
ranked as (
    select
        spelled.*,
        coalesce(known.concept, procedures.meaning) as concept,
        known.code is not null as is_known,
        max(tests.meaning) over (partition by spelled.source, spelled.codes) as test,
        row_number() over (
            partition by spelled.source, spelled.codes
            order by
                case
                    when not known.is_standard then 1
                    when coalesce(known.concept, procedures.meaning) is not null then 2
                    when spelled.vocabulary like 'icd%' then 3
                    when known.code is not null then 4
                    when spelled.vocabulary is not null then 5
                    else 6
                end,
                spelled.coding_number
        ) as choice
    from spelled
    left join {{ ref('code_map') }} as known on spelled.source = known.source and spelled.code = known.code
    left join procedures on spelled.code = procedures.term
    left join tests on spelled.code = tests.term
)

select
    source,
    codes,
    case when is_known then code else coalesce(concept, code) end as code,
    concept,
    is_known,
    vocabulary,
    bare_code,
    test
from ranked
where choice = 1
