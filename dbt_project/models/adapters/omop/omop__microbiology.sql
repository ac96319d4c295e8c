{{ config(enabled=adapter_enabled('omop'), materialized='table') }}

-- A culture reaches back as far as an antibiotic on admission can answer it. The CDM has no time of the result.
with cultures as (
    {% for table in ['measurement', 'observation'] %}
        select
            cultures.source,
            '{{ table }}' as origin,
            cultures.row_id,
            {{ 'cultures.measurement_id' if table == 'measurement' else 'null' }} as measurement_id,
            cultures.encounter_id,
            cultures.minute,
            cultures.precision_minutes,
            cultures.test,
            coalesce(
                growth.meaning,
                organisms.name,
                {{ if_words('cultures.value_source_value') }},
                {{ if_words('cultures.value_as_string') if table == 'observation' else 'null' }},
                'OMOP/' || cast(nullif(cultures.value_as_concept_id, 0) as string)
            ) as organism,
            cultures.rejection
        from {{ omop_facts(table, 72, 'codes.test is not null') }} as cultures
        {{ join_omop_term('growth', 'growth', 'cultures.value_as_concept_id') }}
        {{ join_omop_concept('organisms', 'cultures', 'value_as_concept_id') }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

-- Sites write a link in either direction, or in both.
links as (
    {% for own, other in [(1, 2), (2, 1)] %}
        select
            links.source,
            links.fact_id_{{ own }} as measurement_id,
            others.meaning as other_table,
            links.fact_id_{{ other }} as other_id
        from {{ source('omop', 'fact_relationship') }} as links
        {{ join_omop_term('owns', 'domain', 'links.domain_concept_id_' ~ own) }}
        {{ join_omop_term('others', 'domain', 'links.domain_concept_id_' ~ other) }}
        where owns.meaning = 'measurement'
        union all
    {% endfor %}
    select events.source, events.measurement_id, others.meaning, events.measurement_event_id
    from {{ source('omop', 'measurement') }} as events
    {{ join_omop_term('others', 'domain', 'events.meas_event_field_concept_id') }}
    where events.measurement_event_id is not null
),

specimens as (
    select
        links.source,
        links.measurement_id,
        min(specimens.specimen_id) as specimen_id,
        min(coalesce(kinds.meaning, concepts.name, {{ if_words('specimens.specimen_source_value') }})) as name
    from links
    inner join {{ source('omop', 'specimen') }} as specimens
        on links.source = specimens.source and links.other_id = specimens.specimen_id and links.other_table = 'specimen'
    {{ join_omop_term('kinds', 'specimen', 'specimens.specimen_concept_id') }}
    {{ join_omop_concept('concepts', 'specimens', 'specimen_concept_id') }}
    group by links.source, links.measurement_id
),

sampled as (
    select
        cultures.*,
        cast(specimens.specimen_id as string) as specimen_id,
        concat_ws(' | ', specimens.name, cultures.test) as specimen
    from cultures
    left join specimens on cultures.source = specimens.source and cultures.measurement_id = specimens.measurement_id
),

susceptibilities as (
    select
        results.source,
        results.row_id,
        min(sampled.row_id) as culture_row_id,
        min(trim(split_part(coalesce(results.name, results.code), '[', 1))) as antibiotic,
        min(answers.meaning) as interpretation
    from {{ omop_facts('measurement', 0, 'codes.test is null and codes.concept is null') }} as results
    {{ join_omop_term('answers', 'interpretation', 'results.value_as_concept_id') }}
    inner join links
        on results.source = links.source and results.measurement_id = links.measurement_id
            and links.other_table = 'measurement'
    inner join sampled on links.source = sampled.source and links.other_id = sampled.measurement_id
    where answers.meaning is not null
    group by results.source, results.row_id
)

select
    source,
    encounter_id,
    specimen_id,
    specimen,
    minute as event_minute,
    precision_minutes,
    organism,
    cast(null as string) as antibiotic,
    cast(null as string) as interpretation,
    origin,
    row_id,
    rejection
from sampled

union all

select
    sampled.source,
    sampled.encounter_id,
    sampled.specimen_id,
    sampled.specimen,
    sampled.minute,
    sampled.precision_minutes,
    sampled.organism,
    results.antibiotic,
    results.interpretation,
    sampled.origin,
    results.row_id,
    sampled.rejection
from susceptibilities as results
inner join sampled
    on results.source = sampled.source and results.culture_row_id = sampled.row_id and sampled.origin = 'measurement'
