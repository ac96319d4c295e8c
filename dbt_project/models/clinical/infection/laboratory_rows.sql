-- The usable rows of microbiology, with their words read.
with given as (
    select encounters.encounter_key, given.*
    from {{ ref('all_microbiology') }} as given
    inner join {{ ref('core_encounters') }} as encounters
        on given.source = encounters.source and given.encounter_id = encounters.encounter_id
    where given.rejection is null and given.event_minute is not null
),

{% for field, column in [
    ('specimen', 'specimen'), ('organism', 'organism'), ('unreported', 'organism'), ('interpretation', 'interpretation')
] %}
    {{ field }}_terms as (
        {{ infection_meanings(field, 'given', column) }}
    ),
{% endfor %}

drug_terms as (
    select
        drugs.term,
        min_by(patterns.ingredient, concat(lpad(cast(patterns.priority as string), 9, '0'), patterns.pattern))
            as meaning
    from (select distinct antibiotic as term, {{ words_of('antibiotic') }} as words from given) as drugs
    inner join {{ ref('all_ingredients') }} as patterns
        on {{ name_matches('drugs.term', 'drugs.words', 'patterns.pattern') }}
    where patterns.concept = 'antibiotic' and patterns.pattern != '%'
    group by drugs.term
)

select
    given.encounter_key,
    coalesce(given.specimen_id, concat_ws('@', given.specimen, cast(given.event_minute as string))) as specimen_id,
    case when given.concept = 'blood_culture' then 'blood' else coalesce(specimen_terms.meaning, 'other') end
        as specimen,
    given.specimen as specimen_name,
    given.concept = 'screen' as is_screen,
    case when given.has_growth then coalesce(organism_terms.meaning, lower(trim(given.organism))) end as organism,
    given.organism as organism_name,
    unreported_terms.term is not null as is_unreported,
    lower(coalesce(drug_terms.meaning, trim(given.antibiotic))) as antibiotic,
    interpretation_terms.meaning as interpretation,
    given.event_minute,
    case when given.known_minute is not null then greatest(given.known_minute, given.event_minute) end as known_minute,
    given.precision_minutes,
    given.origin,
    given.row_id
from given
left join specimen_terms on given.specimen = specimen_terms.term
left join organism_terms on given.organism = organism_terms.term
left join unreported_terms on given.organism = unreported_terms.term
left join interpretation_terms on given.interpretation = interpretation_terms.term
left join drug_terms on given.antibiotic = drug_terms.term
