with results as (
    select * from {{ ref('laboratory_rows') }}
),

-- One specimen may go through several tests, such as a stain and a culture.
specimens as (
    select
        encounter_key,
        specimen_id,
        min(case when specimen = 'blood' then 'blood' end) as blood,
        min(nullif(specimen, 'other')) as kind,
        min(specimen_name) as specimen_name,
        min(is_screen) as is_screen,
        min(is_unreported) as is_unreported,
        min(event_minute) as event_minute,
        max(known_minute) as known_minute,
        min(precision_minutes) as precision_minutes,
        min(origin) as origin,
        min(row_id) as row_id
    from results
    group by encounter_key, specimen_id
),

organisms as (
    select
        encounter_key,
        specimen_id,
        organism,
        min(organism_name) as organism_name,
        min(is_screen) as is_screen,
        min(known_minute) as known_minute,
        min(row_id) as row_id
    from results
    where organism is not null
    group by encounter_key, specimen_id, organism
),

-- A draw that was only charted, and that no specimen of the same six hours explains.
charted as (
    select
        timelines.encounter_key,
        timelines.start_minute + draws.event_minute as event_minute,
        draws.is_blood,
        draws.is_screen,
        draws.precision_minutes,
        draws.origin,
        draws.row_id,
        count(*) over (partition by draws.timeline_key, draws.event_minute) as draws_at_once
    from {{ ref('culture_draws') }} as draws
    inner join {{ ref('sepsis_timelines') }} as timelines on draws.timeline_key = timelines.timeline_key
    where
        draws.timeline_key < 0
        and not exists (
            select 1 from specimens
            where
                specimens.encounter_key = timelines.encounter_key
                and (specimens.blood is not null or not draws.is_blood)
                and timelines.start_minute + draws.event_minute
                between specimens.event_minute - 360 and specimens.event_minute + specimens.precision_minutes + 359
        )
),

-- Without the semi-join, DuckDB splits this into dozens of scans of a large table, which takes minutes.
charted_growth as (
    select encounter_key, event_minute, max(value) > 0 as is_positive, max(known_minute) as known_minute
    from {{ ref('core_observations') }}
    where concept = 'culture_positive' and value is not null and encounter_key in (select encounter_key from charted)
    group by encounter_key, event_minute
),

-- A blank is no growth only at a hospital that reports results.
reporting as (
    select encounter_key, has_specimens from {{ ref('charted_places') }}
),

cultures as (
    select
        specimens.encounter_key,
        specimens.specimen_id,
        coalesce(specimens.blood, specimens.kind, 'other') as specimen,
        specimens.specimen_name,
        coalesce(organisms.is_screen, specimens.is_screen) as is_screen,
        case
            when organisms.organism is not null then true
            when reporting.has_specimens and not specimens.is_unreported then false
        end as is_positive,
        organisms.organism,
        organisms.organism_name,
        specimens.event_minute,
        case when organisms.organism is null then specimens.known_minute else organisms.known_minute end
            as known_minute,
        specimens.precision_minutes,
        specimens.origin,
        coalesce(organisms.row_id, specimens.row_id) as row_id
    from specimens
    left join organisms
        on specimens.encounter_key = organisms.encounter_key and specimens.specimen_id = organisms.specimen_id
    left join reporting on specimens.encounter_key = reporting.encounter_key

    union all

    select
        charted.encounter_key,
        concat_ws(
            '@',
            case when charted.is_blood then 'blood' when charted.is_screen then 'screen' else charted.origin end,
            cast(charted.event_minute as string)
        ),
        case when charted.is_blood then 'blood' else 'other' end,
        null,
        charted.is_screen,
        case
            -- Growth names no specimen, so it may be that of another draw of the same minute.
            when growth.is_positive and charted.draws_at_once > 1 then null
            when growth.is_positive is not null then growth.is_positive
            when not reporting.has_specimens then false
        end,
        null,
        null,
        charted.event_minute,
        growth.known_minute,
        charted.precision_minutes,
        charted.origin,
        charted.row_id
    from charted
    left join charted_growth as growth
        on charted.encounter_key = growth.encounter_key and charted.event_minute = growth.event_minute
    left join reporting on charted.encounter_key = reporting.encounter_key
),

{% for field in ['group', 'commensal'] %}
    {{ field }}_terms as (
        {{ infection_meanings(field, 'organisms', 'organism') }}
    ),
{% endfor %}

counted as (
    select
        cultures.*,
        count(*) over (
            partition by encounter_key, specimen, organism order by event_minute
            range between 2880 preceding and 2880 following
        ) as specimens_with_it
    from cultures
)

select
    timelines.source,
    timelines.encounter_id,
    timelines.stay_id,
    cultures.specimen_id,
    cultures.specimen,
    cultures.is_screen,
    cultures.is_positive,
    cultures.organism,
    group_terms.meaning as organism_group,
    case
        when cultures.organism is null or cultures.is_screen then null
        when group_terms.meaning = 'mixed' then cultures.specimen != 'abdominal'
        when cultures.organism like 'candida%' or cultures.organism = 'yeast'
            then cultures.specimen in ('urine', 'respiratory', 'stool')
        when commensal_terms.meaning = 'yes'
            then cultures.specimens_with_it = 1 or cultures.specimen in ('urine', 'respiratory', 'stool', 'other')
        else false
    end as is_likely_contaminant,
    {{ on_every_clock('cultures', ['event', 'known']) }},
    cultures.precision_minutes,
    cultures.specimen_name,
    cultures.organism_name,
    cultures.origin,
    cultures.row_id
from counted as cultures
inner join {{ ref('timelines') }} as timelines on {{ on_timeline('cultures', 'event_minute') }}
left join group_terms on cultures.organism = group_terms.term
left join commensal_terms on cultures.organism = commensal_terms.term
order by cultures.encounter_key, cultures.event_minute, cultures.specimen_id, cultures.organism
