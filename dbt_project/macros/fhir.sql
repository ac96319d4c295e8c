{#
    Steps that the models of the `fhir` adapter share. They are subqueries and no models, so that each reads only its
    own type of resource from the extracts.
#}

{# The resources of one type that still hold, with what their tags mean. #}
{% macro fhir_resources(type) -%}
    (
        select
            resources.*,
            {% for field in sepsismart.fhir_tag_fields() -%}
                meanings.{{ field }},
            {% endfor -%}
            concat_ws(chr(10), resources.id, resources.aliases) as keys
        from {{ source('fhir', 'resources') }} as resources
        left join {{ ref('fhir_tags') }} as meanings on resources.tags = meanings.tags
        where
            resources.resource_type = '{{ type }}'
            and not exists (
                select 1 from {{ ref('fhir_replaced') }} as replaced
                where
                    replaced.resource_type = '{{ type }}'
                    and replaced.source = resources.source
                    and replaced.row_id = resources.row_id
            )
    )
{%- endmacro %}

{% macro fhir_tag_fields() %}
    {{ return([
        'refusal', 'course', 'kind', 'setting', 'place', 'admission_urgency', 'admitted_from', 'discharged_to',
        'category', 'score', 'interpretation', 'coded_route',
    ]) }}
{% endmacro %}

{# The rows again for each line of `list`, which they have as `name`. #}
{% macro each_line(rows, list, name) -%}
    (
        select numbered.*, split_part({{ list }}, chr(10), {{ name }}_number) as {{ name }}
        from (
            select
                listed.*,
                {{ sepsismart.each_integer(1,
                    '1 + length(' ~ list ~ ') - length(replace(' ~ list ~ ", chr(10), ''))") }}
                    as {{ name }}_number
            from {{ rows }} as listed
            where {{ list }} is not null
        ) as numbered
    )
{%- endmacro %}

{#
    What a reference can find: each row under its id, its urn and each identifier, as `name`. Where rows share
    an identifier, the first has it.
#}
{% macro fhir_targets(rows, name='target_key', list='keys') -%}
    (
        select * from (
            select
                keyed.*,
                row_number() over (partition by source, {{ name }} order by {{ name }}_number, row_id)
                    as {{ name }}_rank
            from {{ sepsismart.each_line(rows, list, name) }} as keyed
        ) as ranked
        where {{ name }}_rank = 1
    )
{%- endmacro %}

{# A resource's start, end or known minute in UTC. One with no offset is taken to be on the `usual` clock. #}
{% macro fhir_minute(row, time, usual='0') -%}
    {{ row }}.{{ time }}_minute - coalesce({{ row }}.{{ time }}_offset, {{ row }}.start_offset, {{ usual }}, 0)
{%- endmacro %}

{# A date alone ends with its day. #}
{% macro fhir_end_minute(row, usual='0') -%}
    {{ sepsismart.fhir_minute(row, 'end', usual) }} + case when {{ row }}.end_precision_minutes > 1 then 1440 else 0 end
{%- endmacro %}

{% macro fhir_refusal(row) -%}
    coalesce({{ row }}.refusal, case when {{ row }}.has_unreadable_time then 'no time' end)
{%- endmacro %}

{# Resources with their admission, their times in UTC as `x_at`, and any `rejection`. #}
{% macro fhir_facts(rows, hours_before=0) -%}
    {%- set minute = sepsismart.fhir_minute('facts', 'start') -%}
    (
        select
            facts.*,
            coalesce(named.encounter_id, windows.encounter_id) as encounter_id,
            {{ sepsismart.fhir_minute('facts', 'start', 'clocks.utc_offset') }} as start_at,
            {{ sepsismart.fhir_minute('facts', 'end', 'clocks.utc_offset') }} as end_at,
            {{ sepsismart.fhir_minute('facts', 'known', 'clocks.utc_offset') }} as known_at,
            coalesce(
                {{ sepsismart.fhir_refusal('facts') }},
                {{ sepsismart.unplaced_reason('facts.encounter', minute, 'an Encounter') }}
            ) as rejection
        from {{ rows }} as facts
        {{ sepsismart.join_admissions(
            sepsismart.fhir_targets(ref('fhir_visits'), 'visit_key'),
            sepsismart.each_line(ref('fhir_visits'), 'patient_keys', 'patient_key'),
            'facts.encounter', 'facts.patient', minute, hours_before
        ) }}
        left join {{ ref('fhir_visits') }} as clocks
            on
                facts.source = clocks.source
                and case when facts.start_offset is null then coalesce(named.encounter_id, windows.encounter_id) end
                = clocks.visit_id
    )
{%- endmacro %}

{% macro missing_medication() -%}
    'refers to a Medication that is missing'
{%- endmacro %}
