-- CLIF's tables of microbiology.

-- A draw that only the bedside recorded has no specimen's name, and no result.
create temp table cultured as
with results as (
    select
        encounter_key, concept, event_minute, precision_minutes, specimen, organism, grew,
        min(known_minute) as known_minute,
        list({'antibiotic': antibiotic, 'interpretation': interpretation}) filter (antibiotic is not null) as tests
    from specimens
    group by all
),

draws as (
    select encounter_key, concept, event_minute, precision_minutes
    from charted
    where concept in ('culture', 'blood_culture', 'screen') and value > 0
    union
    select encounter_key, concept, start_minute, precision_minutes
    from given
    where concept in ('culture', 'blood_culture', 'screen')
)

select
    *,
    row_number() over (order by encounter_key, event_minute, concept, specimen, organism)::varchar as organism_id,
    case when grew then category_of('organism', organism) when not grew then 'no_growth' end
        as organism_category
from draws
full join results using (encounter_key, concept, event_minute, precision_minutes);

create temp view clif_microbiology_culture as
select
    patient_id,
    encounter_id as hospitalization_id,
    organism_id,
    utc(event_minute) as order_dttm,
    utc(event_minute) as collect_dttm,
    utc(case when known_minute is not null then greatest(known_minute, event_minute) end) as result_dttm,
    coalesce(specimen, replace(concept, '_', ' ')) as fluid_name,
    if(concept = 'blood_culture', 'blood_buffy', coalesce(category_of('fluid', specimen), 'other_unspecified'))
        as fluid_category,
    'culture' as method_category,
    organism as organism_name,
    organism_category,
    coalesce(
        (select min(category_group) from categories where field = 'organism' and category = organism_category),
        organism_category
    ) as organism_group,
    precision_minutes
from cultured
inner join admissions using (encounter_key);

create temp view clif_microbiology_susceptibility as
select
    organism_id,
    test.antibiotic as antimicrobial_name,
    (
        select min(category) from categories
        where field = 'intermittent' and regexp_full_match(test.antibiotic, pattern)
    ) as antimicrobial_category,
    test.interpretation as susceptibility_name,
    case test.interpretation
        when 'S' then 'susceptible'
        when 'I' then 'indeterminate'
        when 'R' then 'non_susceptible'
        else 'NA'
    end as susceptibility_category
from (select distinct organism_id, unnest(tests) as test from cultured);
