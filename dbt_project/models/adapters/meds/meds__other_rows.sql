{{ config(enabled=adapter_enabled('meds')) }}

-- An end, a discharge or a result is used only if something began that it can belong to.
with others as (
    select
        events.source,
        events.role,
        events.second_part,
        case
            when role like '%start' or role like '%end' then concat_ws(' ', split_part(role, '_', 1), what, order_id)
            when role like 'culture%' then concat('culture ', order_id)
            when role like 'icu%' then concat('stay ', stay_id)
            when role in ('admission', 'discharge') then concat('admission ', encounter_id)
        end as pair,
        events.patient_id
    from {{ ref('meds_events') }} as events
    where role not in ('observation', 'output', 'unread', 'dose', 'attribute') and role not like 'icd%'
),

paired as (
    select
        others.*,
        max(role like '%start' or role like '%admission' or role = 'culture')
            over (partition by patient_id, pair) as has_start
    from others
),

judged as (
    select
        source,
        case
            when role in ('birth', 'death', 'sex') then 'gives age, sex or the time of death'
            when role = 'dosing_weight' then 'gives the weight for an infusion'
            when role = 'no_dose' then 'an entry about a drug that is no dose'
            when role = 'transfer' and lower(second_part) = 'discharge' then 'ends what another row began'
            when role like '%start' or role like '%admission' or role in ('culture', 'transfer') then null
            when has_start then 'ends what another row began'
            else 'ends something that no row began'
        end as reason
    from paired
)

select
    source,
    'events' as origin,
    case reason
        when 'an entry about a drug that is no dose' then 'unmapped'
        when 'ends something that no row began' then 'rejected'
        else 'kept'
    end as status,
    reason,
    count(*) as raw_rows
from judged
where reason is not null
group by source, reason

union all
{{ count_rows('events', 'rejected', 'no code', source('meds', 'events') ~ ' where code is null') }}
union all
{{ count_rows('codes', 'kept', 'describes a code', source('meds', 'codes')) }}
union all
{{ count_rows('dataset', 'kept', 'names the data set', source('meds', 'dataset')) }}
union all

-- A shard that was not copied shows here.
select
    splits.source,
    'subject_splits',
    case when max(subjects.subject_id) is null then 'rejected' else 'kept' end,
    case when max(subjects.subject_id) is null then 'names a subject with no events' else 'names a subject' end,
    count(*)
from {{ source('meds', 'subject_splits') }} as splits
left join (select distinct source, subject_id from {{ source('meds', 'events') }}) as subjects
    on splits.source = subjects.source and splits.subject_id = subjects.subject_id
group by splits.source, subjects.subject_id is null
