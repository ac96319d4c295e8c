-- One row per stay or encounter and run of prediction times, whether or not it is in the cohort.
-- `members`, `times`, `outcomes` and `told` hold the answers to the task's own queries.
-- Minutes count from the start of the stay or encounter.
with units as (
    {% if key == 'stay_id' %}
        select
            source, stay_id as id, encounter_id, clocks.start_minute as origin,
            stays.is_timed and stays.problem is null as has_clock,
            if(clocks.first_hour > 1, 60 * clocks.first_hour, 0) as begin_minute,
            coalesce(stays.icu_discharge_minute, stays.hospital_discharge_minute) as discharge_minute,
            stays.icu_discharge_minute is not null as has_end,
            mortality.dead_by_minute
        from marts.stays as stays
        inner join core.stays as clocks using (source, stay_id, encounter_id)
        inner join marts.label_mortality as mortality using (source, stay_id)
    {% else %}
        select
            source, encounter_id as id, encounter_id, clocks.admit_minute as origin,
            clocks.admit_minute is not null
            and clocks.encounter_key not in (select encounter_key from core.stays where not is_timed) as has_clock,
            0 as begin_minute,
            encounters.discharge_minute,
            encounters.discharge_minute is not null as has_end,
            encounters.death_minute + encounters.death_precision_minutes - 1 as dead_by_minute
        from marts.encounters as encounters
        inner join core.encounters as clocks using (source, encounter_id)
    {% endif %}
),

-- A record with no end runs to the time of the extract, or else to its latest observation.
record_ends as (
    select units.source, units.id, max(observations.known_minute) - any_value(units.origin) as recorded_minute
    from units
    inner join core.encounters using (source, encounter_id)
    inner join (
        select encounter_key, known_minute from core.observations
        {{ 'union all select encounter_key, end_minute from clinical.open_records' if has_open_records }}
    ) as observations using (encounter_key)
    where not units.has_end and units.has_clock
    group by all
),

parts as (
    select
        units.source, units.id, encounters.site, stays.stay_id, units.encounter_id,
        coalesce(units.discharge_minute, units.dead_by_minute) is null as is_open
    from units
    inner join marts.encounters as encounters using (source, encounter_id)
    left join marts.stays as stays on units.source = stays.source and units.id = stays.{{ key }}
),

tellable as (
    select source, id, bool_and(is_told) as is_told, bool_or(is_open) as is_open
    from (
        select part.*, coalesce({{ is_told }}, false) as is_told
        from parts as part
    )
    group by all
),

courses as (
    select
        units.*,
        members.id is not null as is_member,
        greatest(units.begin_minute, members.minute) as entry_minute,
        outcomes.minute as event_minute,
        outcomes.label,
        tellable.is_told {{ 'and outcomes.label is not null' if outcome.label and labelled }} as is_told,
        least(
            outcomes.minute - 1,
            units.dead_by_minute - 1,
            units.discharge_minute - 1,
            if(units.has_end, null, coalesce(record_ends.recorded_minute, -1))
        ) as last_at_risk,
        -- With no event so far, a row has a label only if the record covers all of its horizon.
        {% if outcome.label or not labelled %}
            null
        {% elif outcome.within %}
            if(outcomes.minute is null and tellable.is_open, record_ends.recorded_minute - {{ outcome.within }}, null)
        {% else %}
            if(outcomes.minute is null {{ 'and tellable.is_open' if outcome.measure == 'happens' }}, -1, null)
        {% endif %} as last_labelled
    from units
    inner join tellable using (source, id)
    left join members using (source, id)
    left join outcomes using (source, id)
    left join record_ends using (source, id)
),

runs as (
    select
        courses.*,
        times.first_minute + {{ step }} * ceil(greatest(entry_minute - times.first_minute, 0) / {{ step }})::bigint
            as first_minute,
        if(times.first_minute is null, -1, least(times.last_minute, last_at_risk)) as last_minute
    from courses
    {{ 'left join times using (source, id)' if has_own_times else 'cross join times' }}
)

select
    source,
    id,
    encounter_id,
    encounters.patient_id,
    encounters.site,
    encounters.period,
    encounters.fold,
    is_member,
    event_minute,
    label,
    first_minute,
    {{ step }} as step,
    case
        when has_clock is not true then 1
        when not is_told then 2
        when coalesce(last_minute < first_minute, true) then 3
        when last_labelled < first_minute then 4
    end as failed_step,
    if(failed_step is null, (least(last_minute, last_labelled) - first_minute) // {{ step }} + 1, 0)::bigint as steps
from runs
inner join marts.encounters as encounters using (source, encounter_id)
where is_member or failed_step is null
order by source, id, first_minute
