{{ config(materialized='by_source', meta={'increment': 'sum', 'sort_by': 'source, origin, status, reason'}) }}

-- What became of every raw row. A row that holds several facts is counted by its first; `facts` counts them all.
with encounters as (
    select distinct source, encounter_id from {{ ref('core_encounters') }}
),

stays as (
    select distinct source, stay_id from {{ ref('core_stays') }}
),

others as (
    select
        source,
        origin,
        part,
        coalesce(rejection, case when encounter_id is null or patient_id is null then 'no id' end) as fault
    from {{ ref('all_encounters') }}

    union all

    select
        facts.source,
        facts.origin,
        facts.part,
        coalesce(facts.rejection, case
            when facts.stay_id is null then 'no id'
            when encounters.source is null then 'belongs to no known encounter'
        end)
    from {{ ref('all_stays') }} as facts
    left join encounters on facts.source = encounters.source and facts.encounter_id = encounters.encounter_id

    union all

    select
        facts.source,
        facts.origin,
        facts.part,
        coalesce(facts.rejection, case
            when encounters.source is null then 'belongs to no known encounter'
            when facts.stay_id is not null and stays.source is null then 'belongs to no known stay'
        end)
    from {{ ref('all_attributes') }} as facts
    left join encounters on facts.source = encounters.source and facts.encounter_id = encounters.encounter_id
    left join stays on facts.source = stays.source and facts.stay_id = stays.stay_id

    union all

    select
        facts.source,
        facts.origin,
        facts.part,
        coalesce(facts.rejection, case
            when coalesce(facts.stay_id, facts.encounter_id) is null then 'no id'
            when facts.stay_id is not null and stays.source is null then 'belongs to no known stay'
            when facts.stay_id is null and encounters.source is null then 'belongs to no known encounter'
        end)
    from {{ ref('all_outcomes') }} as facts
    left join encounters on facts.source = encounters.source and facts.encounter_id = encounters.encounter_id
    left join stays on facts.source = stays.source and facts.stay_id = stays.stay_id

    union all

    select
        facts.source,
        facts.origin,
        facts.part,
        coalesce(facts.rejection, case when encounters.source is null then 'belongs to no known encounter' end)
    from {{ ref('all_locations') }} as facts
    left join encounters on facts.source = encounters.source and facts.encounter_id = encounters.encounter_id
),

judged as (
    select source, origin, part, case when fault is null then 'kept' else 'rejected' end as status, fault as reason
    from others
    union all
    select source, origin, part, status, reason from {{ ref('core_observations') }}
    union all
    select source, origin, part, status, reason from {{ ref('core_intervals') }}
    union all
    select source, origin, 2, status, reason from {{ ref('rejected_values') }} where concept in ('age_years', 'sex')
),

counts as (
    select source, origin, status, reason, count(case when part = 1 then 1 end) as raw_rows, count(*) as facts
    from judged
    group by source, origin, status, reason
    union all
    select source, origin, 'unmapped', reason, raw_rows, facts from {{ ref('unmapped_codes') }}
    union all
    select source, origin, status, reason, raw_rows, 0 from {{ ref('all_other_rows') }}
    where raw_rows > 0
)

select
    source,
    origin,
    status,
    coalesce(reason, 'used as given') as reason,
    cast(sum(raw_rows) as bigint) as raw_rows,
    cast(sum(facts) as bigint) as facts
from counts
group by source, origin, status, reason
