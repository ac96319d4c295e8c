{{ config(enabled=adapter_enabled('omop')) }}

with people as (
    select
        people.*,
        row_number() over (partition by source, person_id order by row_id) as copy_number
    from {{ source('omop', 'person') }} as people
),

admissions as (
    select visits.*, {{ visit_time('admit_minute') }} as admitted_at
    from {{ ref('omop_visits') }} as visits
    where role = 'admission'
)

select
    admissions.source,
    admissions.encounter_id,
    admissions.patient_id,
    admissions.admit_minute,
    admissions.discharge_minute,
    admissions.admit_minute as encounter_order,
    -- With no month of birth, the birthday is taken to have passed.
    year(admissions.admitted_at) - people.year_of_birth - case
        when
            100 * month(admissions.admitted_at) + day(admissions.admitted_at)
            < 100 * people.month_of_birth + coalesce(people.day_of_birth, 1)
            then 1
        else 0
    end as age_years,
    sexes.meaning as sex,
    {{ period_of('admissions.admitted_at') }} as period,
    'visit_occurrence' as origin,
    admissions.row_id,
    -- Without its person an admission has no age or sex, and `other_rows` counts it.
    case when people.person_id is null then 2 else 1 end as part
from admissions
left join people on admissions.source = people.source and admissions.patient_id = people.person_id
    and people.copy_number = 1
{{ join_omop_term('sexes', 'sex', 'people.gender_concept_id') }}
