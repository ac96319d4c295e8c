{{ config(enabled=adapter_enabled('fhir')) }}

{% set timed %}
    (
        select
            {%- for column in [
                'source', 'row_id', 'part', 'patient', 'encounter', 'target', 'codes', 'name', 'category', 'score',
                'value', 'value_text', 'unit', 'end_minute', 'end_offset', 'end_precision_minutes', 'known_minute',
                'known_offset', 'refusal', 'has_unreadable_time',
            ] %}
                results.{{ column }},
            {%- endfor %}
            {%- for column in ['start_minute', 'start_offset', 'precision_minutes'] %}
                case when specimens.id is null then results.{{ column }} else specimens.{{ column }} end as {{ column }}
                {{- ',' if not loop.last }}
            {%- endfor %}
        from {{ fhir_resources('Observation') }} as results
        left join {{ fhir_targets(fhir_resources('Specimen')) }} as specimens
            on
                results.source = specimens.source
                and case when results.start_minute is null then results.target end = specimens.target_key
        where not exists (
            select 1 from {{ ref('fhir__microbiology') }} as cultures
            where
                cultures.origin = 'Observation'
                and cultures.source = results.source
                and cultures.row_id = results.row_id
                and cultures.part = results.part
        )
    )
{% endset %}

-- MIMIC has one item for a gas, whichever vessel it came from, and another that names the vessel.
with arterial_specimens as (
    select distinct results.source, results.target
    from {{ fhir_resources('Observation') }} as results
    inner join {{ ref('fhir_codes') }} as codes on results.source = codes.source and results.codes = codes.codes
    inner join {{ ref('mimic_terms') }} as terms
        on terms.meaning = 'arterial' and upper(results.value_text) = terms.term
    where codes.vocabulary = 'MIMIC-IV' and results.value_text is not null
)

select
    results.source,
    results.encounter_id,
    case
        -- FHIR's vital signs give the pulse oximeter the code of the laboratory's saturation.
        when codes.concept = 'sao2' and results.category = 'vital_sign' then 'spo2'
        when codes.vocabulary = 'MIMIC-IV' and codes.concept in ('pao2', 'paco2', 'sao2') and arterial.target is null
            then codes.code || ':venous'
        when results.category = 'output' and not codes.is_known then 'other_output'
        else coalesce(codes.code, results.name, '(no code)')
    end as code,
    -- What is gathered over a period, such as urine, is there at its end.
    coalesce(results.end_at, results.start_at) as event_minute,
    case when results.end_at is null then results.precision_minutes else results.end_precision_minutes end
        as precision_minutes,
    results.known_at as known_minute,
    coalesce(results.value, cast(results.score as double)) as value,
    case when results.score is null then results.value_text end as value_text,
    results.unit,
    case when results.category = 'output' then codes.bare_code end as item,
    'Observation' as origin,
    results.row_id,
    results.part,
    results.rejection
from {{ fhir_facts(timed, 24) }} as results
left join {{ ref('fhir_codes') }} as codes on results.source = codes.source and results.codes = codes.codes
left join arterial_specimens as arterial on results.source = arterial.source and results.target = arterial.target
