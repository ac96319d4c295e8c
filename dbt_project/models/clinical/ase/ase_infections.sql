{{ config(materialized='ephemeral') }}

-- The CDC's presumed serious infection: one row per admission and day on which a run of qualifying antimicrobial days
-- begins that is long enough, or may yet be. Days and minutes are the admission's.
with admissions as (
    select * from {{ ref('ase_admissions') }}
),

treated as (
    select
        given.encounter_key,
        -- Vancomycin by mouth is not absorbed, and so is another drug.
        case
            when drugs.ingredient = 'vancomycin' and given.route = 'enteral' then 'oral vancomycin'
            else drugs.ingredient
        end as drug,
        given.start_minute,
        given.precision_minutes,
        {{ ase_day('given.start_minute') }} as first_day,
        {{ ase_day('greatest(given.start_minute, least(given.end_minute - 1, admissions.end_minute))') }} as last_day,
        -- Whether it is injected: 2 for yes, 1 for unknown.
        case
            when given.route in ('intravenous', 'intramuscular') then 2 when given.route = 'enteral' then 0 else 1
        end as parenteral
    from {{ ref('stored_treatments') }} as given
    inner join {{ ref('ingredient_map') }} as drugs on given.drug_key = drugs.drug_key
    inner join admissions on given.encounter_key = admissions.encounter_key
    where drugs.class = 'antibiotic'
),

-- A drug is new if it was not given in the two days before. So one day between two of its doses counts.
numbered as (
    select
        marked.*,
        max(case when first_day > coalesce(earlier_day, -100000) + 2 then first_day end) over (
            partition by encounter_key, drug order by first_day
        ) as new_day
    from (
        select
            treated.*,
            max(last_day) over (
                partition by encounter_key, drug order by first_day range between unbounded preceding and 1 preceding
            ) as earlier_day
        from treated
    ) as marked
),

courses as (
    select
        encounter_key,
        new_day,
        max(last_day) as last_day,
        max(case when first_day = new_day then parenteral end) as parenteral,
        min(case when first_day = new_day and precision_minutes = 1 then start_minute end) as timed_minute,
        min(start_minute) as start_minute
    from numbered
    group by encounter_key, drug, new_day
),

-- Later new drugs extend a run.
runs as (
    select
        firsts.encounter_key,
        firsts.new_day as first_day,
        min(case when courses.new_day = firsts.new_day then courses.timed_minute end) as timed_minute,
        min(courses.start_minute) as start_minute,
        case
            {%- for later in [1, 2, 3] %}
                when not max(firsts.new_day + {{ later }} between courses.new_day and courses.last_day) then {{ later }}
            {%- endfor %}
            else 4
        end as days,
        min(case when courses.parenteral = 2 then courses.new_day end) as parenteral_day,
        min(case when courses.parenteral > 0 then courses.new_day end) as possibly_parenteral_day
    from (select distinct encounter_key, new_day from numbered) as firsts
    inner join courses
        on
            firsts.encounter_key = courses.encounter_key
            and courses.new_day between firsts.new_day and firsts.new_day + 4
    group by firsts.encounter_key, firsts.new_day
)

select
    runs.*,
    -- Fewer days do if they run to the day, or the day before, on which treatment here ends.
    runs.days = 4 or coalesce(
        admissions.cut_short_day between runs.first_day and runs.first_day + runs.days
        or admissions.comfort_day between runs.first_day and runs.first_day + runs.days,
        false
    ) as is_long_enough,
    admissions.is_open and admissions.end_day <= runs.first_day + runs.days + 1 as may_go_on
from runs
inner join admissions on runs.encounter_key = admissions.encounter_key
where runs.possibly_parenteral_day <= runs.first_day + runs.days - case when runs.days < 4 then 1 else 0 end
