{% set sites = {
    'csf': 'nervous_system', 'abdominal': 'abdominal', 'joint': 'bone_joint', 'catheter': 'catheter',
    'respiratory': 'respiratory', 'urine': 'urinary', 'stool': 'abdominal', 'wound': 'skin_soft_tissue',
} %}

-- Definitions that share a suspicion share its work, so each step is keyed by the encounter and that minute.
with episodes as (
    select
        episodes.*,
        episodes.zero_minute + episodes.suspicion_minute as minute,
        bundles.antibiotic_reason,
        coalesce(bundles.antibiotic_reason in ({{ unrecorded_dose() }}, {{ unrecognised_drug() }}), false)
            as may_lack_a_drug
    from ({{ with_zero_minute('sepsis_episodes') }}) as episodes
    inner join {{ ref('sepsis_bundle') }} as bundles
        on
            episodes.source = bundles.source
            and episodes.encounter_id = bundles.encounter_id
            and episodes.definition = bundles.definition
            and episodes.episode_number = bundles.episode_number
),

suspicions as (
    select distinct encounter_key, minute from episodes
),

specimens as (
    select
        suspicions.minute,
        cultures.*,
        -- A swab of no named place is as often a screen as a wound.
        cultures.is_positive and cultures.is_likely_contaminant is not true and cultures.specimen != 'swab'
            as is_pathogen
    from suspicions
    inner join ({{ with_zero_minute('cultures') }}) as cultures on suspicions.encounter_key = cultures.encounter_key
    where
        not cultures.is_screen
        and cultures.zero_minute + cultures.event_minute between suspicions.minute - 2880 and suspicions.minute + 2880
),

-- The likeliest source is a specimen that grew what the blood grew, and then the most sterile one.
pathogens as (
    select
        specimens.*,
        case
            when organism like '%legionella%' then 'respiratory'
            {% for specimen, site in sites.items() %}
                when specimen = '{{ specimen }}' then '{{ site }}'
            {% endfor %}
        end as site,
        case specimen
            {% for specimen in sites %}
                when '{{ specimen }}' then {{ loop.index }}
            {% endfor %}
            else 9
        end + case when max(specimen = 'blood') over (partition by encounter_key, minute, organism) then 0 else 10 end
            as site_rank
    from specimens
    where is_pathogen
),

grown as (
    select
        encounter_key,
        minute,
        min_by(site, case when site is not null then site_rank end) as site,
        min_by(organism, concat(cast(100 + site_rank as string), organism)) as organism,
        max(specimen = 'blood') as is_in_blood,
        max(specimen = 'blood' and coalesce(organism_group, '') not in ('fungus', 'virus')) as has_bacteraemia
    from pathogens
    group by encounter_key, minute
),

drawn as (
    select
        encounter_key,
        minute,
        min(case when specimen = 'blood' then is_positive is not null end) as blood_is_reported,
        max(is_positive is not null) as has_result
    from specimens
    group by encounter_key, minute
),

codes as (
    select encounter_key, name, value, value_text
    from {{ ref('core_attributes') }}
    where name in ('icd9', 'icd10') and encounter_key in (select encounter_key from suspicions)
),

coded as (
    select
        codes.encounter_key,
        min_by(sites.meaning, concat(cast(cast(1000 + coalesce(codes.value, 999) as integer) as string), sites.meaning))
            as site
    from codes
    inner join (
        {% for system in ['icd9', 'icd10'] %}
            select '{{ system }}' as name, meanings.*
            from ({{ infection_meanings(system, 'codes', 'value_text') }}) as meanings
            {{ 'union all' if not loop.last }}
        {% endfor %}
    ) as sites on codes.name = sites.name and codes.value_text = sites.term
    group by codes.encounter_key
),

-- The first antibiotics are those that ran at the suspicion, or began by 6 hours after the first new one.
antibiotics as (
    select
        suspicions.encounter_key,
        suspicions.minute,
        case when drugs.ingredient = 'vancomycin' and drugs.route in ('enteral', 'rectal') then 'oral ' else '' end
        || drugs.ingredient as ingredient,
        drugs.start_minute,
        min(case when drugs.latest_minute >= suspicions.minute then greatest(drugs.start_minute, suspicions.minute) end)
            over (partition by suspicions.encounter_key, suspicions.minute) as first_minute
    from suspicions
    inner join {{ ref('treatments_given') }} as drugs on suspicions.encounter_key = drugs.encounter_key
    where
        drugs.class = 'antibiotic'
        and drugs.start_minute <= suspicions.minute + 4680
        and coalesce(
            drugs.end_minute + case when drugs.is_order then drugs.precision_minutes else 720 end >= suspicions.minute,
            true
        )
),

first_antibiotics as (
    select distinct encounter_key, minute, ingredient
    from antibiotics
    where start_minute <= coalesce(first_minute, minute) + 360
),

regimens as (
    select encounter_key, minute, {{ sorted_list('ingredient', ', ') }} as first_antibiotics
    from first_antibiotics
    group by encounter_key, minute
),

-- The patterns meet the few distinct names, not the many rows.
{% for name, names, text in [
    ('organism', 'organism, organism_group from pathogens', "concat_ws(' ', names.organism_group, names.organism)"),
    ('ingredient', 'ingredient from first_antibiotics', 'names.ingredient'),
] %}
    {{ name }}_rules as (
        select names.{{ name }}, rules.priority, rules.tested, rules.interpretation, rules.is_active
        from (select distinct {{ names }}) as names
        inner join {{ ref('antibiotic_rules') }} as rules
            on regexp_extract({{ text }}, concat('(', rules.{{ name }}, ')'), 1) != ''
    ),
{% endfor %}

rules as (
    select organism_rules.*, ingredient_rules.ingredient
    from organism_rules
    inner join ingredient_rules on organism_rules.priority = ingredient_rules.priority
),

-- A drug's own test outranks every rule. Laboratories differ on what I means, so it decides nothing.
verdicts as (
    select
        pathogens.encounter_key,
        pathogens.minute,
        pathogens.specimen_id,
        pathogens.organism,
        case
            when own.interpretation is not null then nullif(own.interpretation, 'I') = 'S'
            when rules.tested is null or other.antibiotic is not null then rules.is_active
        end as is_active,
        row_number() over (
            partition by
                pathogens.encounter_key, pathogens.minute, pathogens.specimen_id, pathogens.organism, drugs.ingredient
            order by case when rules.tested is null or other.antibiotic is not null then rules.priority end nulls last
        ) as choice
    from pathogens
    left join first_antibiotics as drugs
        on pathogens.encounter_key = drugs.encounter_key and pathogens.minute = drugs.minute
    left join rules on pathogens.organism = rules.organism and drugs.ingredient = rules.ingredient
    {% for alias, drug in [('own', 'drugs.ingredient'), ('other', 'rules.tested')] %}
        left join {{ ref('susceptibilities') }} as {{ alias }}
            on
                {{ drug }} = {{ alias }}.antibiotic
                {% for key in ['source', 'encounter_id', 'specimen_id', 'organism'] %}
                    and pathogens.{{ key }} = {{ alias }}.{{ key }}
                {% endfor %}
                {{ 'and rules.interpretation = other.interpretation' if loop.last }}
    {% endfor %}
    where pathogens.organism_group is distinct from 'virus'
),

-- Laboratories test one of several like isolates, so any specimen speaks for its organism, and the worst decides.
organisms as (
    select
        encounter_key,
        minute,
        case when max(is_inactive) then false when max(is_active) then true end as is_covered
    from (
        select
            encounter_key,
            minute,
            organism,
            max(is_active) as is_active,
            min(coalesce(not is_active, false)) as is_inactive
        from verdicts
        where choice = 1
        group by encounter_key, minute, organism, specimen_id
    ) as isolates
    group by encounter_key, minute, organism
),

coverage as (
    select
        encounter_key,
        minute,
        case when not min(is_covered) then false when count(is_covered) = count(*) then true end as is_covered
    from organisms
    group by encounter_key, minute
)

select
    episodes.source,
    episodes.encounter_id,
    episodes.stay_id,
    episodes.definition,
    episodes.episode_number,
    coalesce(grown.site, coded.site, case when grown.is_in_blood then 'bloodstream' end) as infection_site,
    case
        when grown.site is null and coded.site is not null then 'diagnosis code'
        when grown.site is not null or grown.is_in_blood then 'culture'
    end as site_evidence,
    grown.organism,
    case when grown.has_bacteraemia then true when drawn.blood_is_reported then false end as has_bacteraemia,
    regimens.first_antibiotics,
    case when coverage.is_covered or not episodes.may_lack_a_drug then coverage.is_covered end as is_covered,
    case
        when drawn.encounter_key is null then 'no culture is recorded within 48 hours of the suspicion'
        when not drawn.has_result then 'no culture has a recorded result'
        when grown.encounter_key is null then 'no pathogen grew'
        when coverage.encounter_key is null then 'only a virus was found'
        when coverage.is_covered then 'each pathogen met an active drug'
        when episodes.may_lack_a_drug then episodes.antibiotic_reason
        when not coverage.is_covered then 'a pathogen met no active drug'
        when grown.organism is null then 'the organism is not recorded'
        else 'no test or rule tells whether the drugs act on what grew'
    end as reason
from episodes
{% for step in ['grown', 'drawn', 'regimens', 'coverage'] %}
    left join {{ step }} on episodes.encounter_key = {{ step }}.encounter_key and episodes.minute = {{ step }}.minute
{% endfor %}
-- Codes have no time, so they tell only of an admission's first episode.
left join coded on episodes.encounter_key = coded.encounter_key and episodes.episode_number = 1
order by episodes.encounter_key, episodes.definition, episodes.episode_number
