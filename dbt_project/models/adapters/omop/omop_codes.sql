{{ config(enabled=adapter_enabled('omop'), materialized='table') }}

{% set spellings = {
    'own': "nullif(used.source_value, '')",
    'standard': "concat('OMOP/', cast(used.concept_id as string))",
    'in_vocabulary': "concepts.vocabulary || '/' || concepts.code",
    'as_loinc': "concat('LOINC/', used.source_value)",
} %}

-- Midnight is a real time among other times of day. For a code that mostly has it, it stands for the date alone.
with used as (
    {% for table in omop_fact_tables() %}
        select
            source,
            '{{ table }}' as origin,
            concept_id,
            source_concept_id,
            source_value,
            2 * count(case when {{ is_midnight('minute') }} then 1 end) > count(*) as is_dated
        from {{ omop_rows(table) }} as facts
        group by source, concept_id, source_concept_id, source_value
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

-- A user's own seed decides first. A source's value that merely reads like one of our concepts does not outrank the id.
coded as (
    select
        used.*,
        coalesce(
            case when own.code is distinct from own.concept then own.code end,
            standard.code, in_vocabulary.code, as_loinc.code, listed.meaning, own.code
        ) as known_code,
        coalesce(concepts.name, {{ if_words('used.source_value') }}) as name,
        tests.meaning as listed_test,
        originals.vocabulary as source_vocabulary,
        replace(trim(used.source_value), '.', '') as digits,
        instr(used.source_value, '.') > 0 as has_dot
    from used
    {{ join_omop_concept('concepts', 'used', 'concept_id') }}
    {{ join_omop_concept('originals', 'used', 'source_concept_id') }}
    {{ join_omop_term('tests', 'test', 'used.concept_id') }}
    {{ join_omop_term('listed', 'concept', 'used.concept_id') }}
    {% for name, code in spellings.items() %}
        left join {{ ref('code_map') }} as {{ name }}
            on used.source = {{ name }}.source and {{ code }} = {{ name }}.code
    {% endfor %}
),

infusions as (
    select concept from {{ ref('all_concepts') }} where feed = 'infusions'
),

infusion_names as (
    select distinct names.name
    from (select name, {{ words_of('name') }} as words from coded where origin = 'drug_exposure') as names
    inner join {{ ref('all_drug_names') }} as patterns
        on {{ name_matches('names.name', 'names.words', 'patterns.pattern') }}
    where patterns.concept in (select concept from infusions)
)

select
    coded.source,
    coded.origin,
    coded.concept_id,
    coded.source_concept_id,
    coded.source_value,
    coded.is_dated,
    coalesce(
        coded.known_code,
        case when coded.concept_id = 0 then nullif(coded.source_value, '') end,
        concat('OMOP/', cast(coded.concept_id as string))
    ) as code,
    known.concept,
    coded.name,
    infusions.concept is not null or infusion_names.name is not null as is_infusion,
    case when coded.origin in ('measurement', 'observation') then coalesce(coded.listed_test, case
        when known.concept is null and regexp_extract({{ words_of('coded.name') }}, ' (cultures?) ', 1) != ''
            then coded.name
    end) end as test,
    -- Without the vocabulary, an ICD code is told by its shape, and by the block of ids that ICD-9 has in it.
    case
        when coded.source_vocabulary like 'ICD9%' then 'icd9'
        when coded.source_vocabulary like 'ICD10%' or coded.source_vocabulary like 'KCD%' then 'icd10'
        when coded.source_vocabulary is not null and coded.source_concept_id < 2000000000 then null
        {% for origin, system, shape, condition in [
            ('condition', 'icd9', '[0-9]{3,5}|V[0-9]{2,4}|E[0-9]{3,4}',
                'coded.source_concept_id between 44819000 and 44838999'),
            ('condition', 'icd9', '[0-9]{3,5}', 'coded.has_dot'),
            ('condition', 'icd9', 'V[0-9]{2,4}|E[0-9]{4}',
                "coded.source_concept_id = 0 and substr(coded.source_value, 1, 4) not like 'E__.'"),
            ('condition', 'icd10', '[A-Z][0-9][0-9A-Z]{1,5}', 'true'),
            ('procedure', 'icd9', '[0-9]{2,4}',
                '(coded.has_dot or coded.source_concept_id between 2000000 and 2009999)'),
            ('procedure', 'icd10', '[0-9BCDFGHX][0-9A-Z]{6}',
                'coded.source_concept_id between 2600000 and 2999999'),
            ('procedure', 'icd10', '[0-9][0-9A-Z]{6}', 'coded.digits != lower(coded.digits)'),
        ] %}
            when
                coded.origin = '{{ origin }}_occurrence'
                and regexp_extract(coded.digits, '^({{ shape }})$', 1) != ''
                and {{ condition }}
                then '{{ system }}'
        {% endfor %}
    end as icd
from coded
left join {{ ref('code_map') }} as known on coded.source = known.source and coded.known_code = known.code
left join infusions on known.concept = infusions.concept
left join infusion_names on coded.name = infusion_names.name
