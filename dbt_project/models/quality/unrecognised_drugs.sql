-- The intravenous drugs that no seed knows, with the stays whose label each leaves unknown.
with drugs as (
    select source, name, count(*) as raw_rows, count(distinct encounter_key) as encounters
    from {{ ref('unread_intervals') }}
    where is_unrecognised and feed = 'medications'
    group by source, name
),

doubted as (
    select labels.source, doubts.name, count(distinct labels.stay_key) as stays
    from {{ ref('doubtful_suspicions') }} as doubts
    inner join {{ ref('label_sepsis') }} as labels
        on doubts.timeline_key = labels.stay_key and doubts.definition = labels.definition
    where labels.reason = doubts.doubt and doubts.doubt like 'an unrecognised%'
    group by labels.source, doubts.name
)

select drugs.*, coalesce(doubted.stays, 0) as stays_with_unknown_label
from drugs
left join doubted on drugs.source = doubted.source and drugs.name = doubted.name
