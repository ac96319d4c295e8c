{{ config(enabled=adapter_enabled('fhir'), materialized='table') }}

{% set generations = ['own', 'parent', 'grandparent', 'ancestor'] %}

with named_tests as (
    select name
    from (
        select distinct name from {{ source('fhir', 'resources') }}
        where resource_type in ('Observation', 'DiagnosticReport')
    ) as names
    where regexp_extract({{ words_of('name') }}, ' (cultures?|bacteria identified|(micro)?organisms?) ', 1) != ''
),

-- A report holds cultures, a culture organisms, and an organism its susceptibilities, perhaps in a panel.
nodes as (
    {% for type in ['Observation', 'DiagnosticReport'] %}
        select
            results.*,
            coalesce(codes.test, case
                when codes.concept is not null or results.category = 'question' then null
                when regexp_extract({{ words_of('named_tests.name') }}, ' (cultures?) ', 1) != '' then 'culture'
                when named_tests.name is not null then 'organism'
            end) as test
        from {{ fhir_resources(type) }} as results
        left join {{ ref('fhir_codes') }} as codes on results.source = codes.source and results.codes = codes.codes
        left join named_tests on results.name = named_tests.name
        where
            codes.test is not null
            or (
                codes.concept is null
                and coalesce(named_tests.name, results.members, results.interpretation) is not null
            )
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

holders as (
    select * from {{ fhir_targets('nodes', 'member', 'members') }} as members
),

-- A child names its parent, or a parent its children.
linked as (
    select
        nodes.source,
        concat(nodes.resource_type, nodes.id) as node,
        coalesce(
            parents.resource_type || parents.id, by_id.resource_type || by_id.id, by_urn.resource_type || by_urn.id
        ) as parent_node,
        nodes.resource_type,
        nodes.row_id,
        nodes.part,
        nodes.id,
        nodes.test,
        case when nodes.test like '%culture' then nodes.name end as culture_name,
        nodes.name,
        -- MIMIC writes remarks as a test's value, and names an organism by its code.
        case
            when nodes.test = 'named organism' then nodes.name
            when nodes.course = 'pending' and nodes.test like '%culture' and nodes.value_text is null then 'pending'
            when nodes.test not in ('remarked culture', 'named drug') and nodes.interpretation is null
                then nodes.value_text
        end as organism,
        -- It also writes its intermediate results as indeterminate.
        coalesce(nodes.interpretation,
            case when nodes.test = 'named drug' and nodes.value_text = 'Indeterminate' then 'I' end)
            as interpretation,
        nodes.patient,
        nodes.encounter,
        nodes.target,
        nodes.start_minute,
        nodes.start_offset,
        nodes.precision_minutes,
        nodes.known_minute,
        nodes.known_offset,
        nodes.refusal,
        nodes.has_unreadable_time
    from nodes
    left join {{ fhir_targets("(select * from nodes where resource_type = 'Observation')") }} as parents
        on nodes.source = parents.source and nodes.parent = parents.target_key
    {% for name, key in [('by_id', 'id'), ('by_urn', 'aliases')] %}
        left join holders as {{ name }}
            on nodes.source = {{ name }}.source and nodes.{{ key }} = {{ name }}.member
                and nodes.resource_type = 'Observation'
    {% endfor %}
),

-- The draw is that of the nearest culture, and the specimen that of the outermost.
inherited as (
    select
        own.source,
        own.resource_type,
        own.row_id,
        own.part,
        own.has_unreadable_time,
        own.interpretation,
        case when own.interpretation is not null then trim(split_part(own.name, '[', 1)) end as antibiotic,
        {% for column in ['organism', 'patient', 'encounter', 'target', 'refusal', 'known_minute', 'known_offset'] %}
            coalesce({{ generations | join('.' ~ column ~ ', ') }}.{{ column }}) as {{ column }},
        {% endfor %}
        {% for column in ['test', 'culture_name', 'start_minute', 'start_offset', 'precision_minutes'] %}
            case
                {%- for generation in generations %}
                    when {{ generation }}.test like '%culture' then {{ generation }}.{{ column }}
                {%- endfor %}
            end as {{ column }},
        {% endfor %}
        coalesce(
            {%- for generation in generations | reverse %}
                case when {{ generation }}.test like '%culture' then {{ generation }}.id end{{ ',' if not loop.last }}
            {%- endfor %}
        ) as id,
        own.test is not null or own.interpretation is not null as is_result
    from linked as own
    {% for generation in generations[1:] %}
        left join linked as {{ generation }}
            on
                own.source = {{ generation }}.source
                and {{ generations[loop.index0] }}.parent_node = {{ generation }}.node
    {% endfor %}
),

sampled as (
    select
        {% for column in [
            'source', 'resource_type', 'row_id', 'part', 'has_unreadable_time', 'organism', 'antibiotic',
            'interpretation', 'patient', 'encounter', 'known_minute', 'known_offset',
        ] %}
            results.{{ column }},
        {% endfor %}
        {% for column in ['start_minute', 'start_offset', 'precision_minutes'] %}
            case when results.has_time then results.{{ column }} else specimens.{{ column }} end as {{ column }},
        {% endfor %}
        cast(null as bigint) as end_minute,
        cast(null as bigint) as end_offset,
        coalesce(results.refusal, specimens.refusal) as refusal,
        coalesce(specimens.id, results.target, results.id) as specimen_id,
        -- Only its test tells a screening swab from a wound's.
        concat_ws(' | ', specimens.name, case
            when results.test in ('culture', 'remarked culture') then coalesce(results.culture_name, 'culture')
            else results.test
        end) as specimen
    from (select inherited.*, start_minute is not null as has_time from inherited) as results
    left join {{ fhir_targets(fhir_resources('Specimen')) }} as specimens
        on results.source = specimens.source and results.target = specimens.target_key
    where results.is_result and results.test is not null
)

-- A culture reaches back as far as an antibiotic on admission can answer it.
select
    source,
    encounter_id,
    specimen_id,
    specimen,
    start_at as event_minute,
    known_at as known_minute,
    precision_minutes,
    organism,
    antibiotic,
    interpretation,
    resource_type as origin,
    row_id,
    part,
    rejection
from {{ fhir_facts('sampled', 72) }} as cultures
