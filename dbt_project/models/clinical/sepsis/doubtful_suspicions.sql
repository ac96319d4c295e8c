-- Each doubtful row that would begin a suspicion under a definition, were it an antibiotic or a culture.
with doubtful as (
    select * from {{ ref('doubtful_rows') }}
),

drugs as (
    select timeline_key, start_minute, latest_minute, end_minute, doubt, name, precision_minutes, origin, row_id
    from doubtful
    where concept = 'antibiotic'

    union all

    select timeline_key, start_minute, latest_minute, end_minute, null, null, null, null, null
    from {{ ref('antibiotics') }}
    where marks_start and timeline_key in (select timeline_key from doubtful where concept != 'antibiotic')
),

cultures as (
    select
        timeline_key, start_minute as event_minute, latest_minute, concept = 'blood_culture' as is_blood,
        false as is_screen, doubt, name, precision_minutes, origin, row_id
    from doubtful
    where concept != 'antibiotic'

    union all

    select timeline_key, event_minute, latest_minute, is_blood, is_screen, null, null, null, null, null
    from {{ ref('culture_draws') }}
),

-- No course can be longer than all the timeline's antibiotics and doubtful drugs together.
reaches as (
    select timeline_key, min(start_minute) as start_minute, max(end_minute) as end_minute
    from (
        select timeline_key, start_minute, end_minute from drugs
        union all
        select timeline_key, start_minute, end_minute from {{ ref('antibiotics') }}
    ) as given
    group by timeline_key
)

select distinct
    definitions.definition,
    drugs.timeline_key,
    coalesce(drugs.doubt, cultures.doubt) as doubt,
    case when drugs.doubt is null then cultures.event_minute else drugs.start_minute end as start_minute
    {%- for column in ['name', 'precision_minutes', 'origin', 'row_id'] %},
        case when drugs.doubt is null then cultures.{{ column }} else drugs.{{ column }} end as {{ column }}
    {%- endfor %}
from drugs
inner join {{ ref('all_sepsis_definitions') }} as definitions on definitions.method = 'clinical'
inner join {{ ref('sepsis_timelines') }} as timelines on drugs.timeline_key = timelines.timeline_key
inner join reaches on drugs.timeline_key = reaches.timeline_key
left join cultures on {{ culture_pairs_with('drugs', 'definitions') }}
where
    coalesce(drugs.doubt, cultures.doubt) is not null
    and {{ definition_applies('drugs.timeline_key') }}
    and {{ starts_in_timeline('drugs') }}
    and (definitions.culture = 'none' or cultures.timeline_key is not null)
    and coalesce(
        least(drugs.start_minute, cultures.event_minute) <= 60 * definitions.suspicion_hours_from_admission
        and least(drugs.latest_minute, cultures.latest_minute) >= -60 * definitions.suspicion_hours_from_admission,
        true
    )
    and (
        reaches.end_minute - reaches.start_minute >= 60 * definitions.antibiotic_hours
        or timelines.death_minute <= reaches.end_minute + 1440
    )
