-- CLIF's tables of drugs.

-- Each ingredient is matched once, since a pattern is compiled anew for every row.
create temp table ingredient_categories as
select kind, ingredient, field, category, category_group
from (select distinct kind, ingredient from given)
inner join categories
    on
        field = case kind when 'state' then 'continuous' when 'event' then 'intermittent' end
        and regexp_full_match(ingredient, pattern);

create temp table drugs as
select
    given.*,
    encounter_id,
    categories.field,
    categories.category,
    categories.category_group,
    case
        when is_order then case when category is not null or given.concept is null then 'orders' end
        when precision_minutes > 1 then null
        -- A note that names norepinephrine is no infusion of it.
        when ingredient != given.concept and ingredient in (select concept from seeds.concepts) then null
        when field = 'continuous' then field
        -- A dose has one time in CLIF, so one that runs for hours has no place there.
        when field = 'intermittent' and rate is null and end_minute <= start_minute + 240 then field
    end as clif_table
from given
inner join admissions using (encounter_key)
left join ingredient_categories as categories using (kind, ingredient);

-- CLIF has one dose of a drug at a time: the highest that runs. It is repeated every 12 hours, as bags are changed.
create temp view clif_medication_admin_continuous as
with drips as (
    select
        drugs.* exclude (end_minute),
        end_minute = start_minute as is_moment,
        case
            -- As in `treatments`, a rate that was charted at one moment holds until the next, if that comes soon.
            when end_minute = start_minute then coalesce(min(start_minute) over (
                partition by encounter_key, category order by start_minute
                range between 1 following and carry_minutes following
            ), start_minute + 1)
            else coalesce(end_minute, discharge_minute)
        end as end_minute,
        max(coalesce(end_minute, start_minute)) over () as last_minute
    from drugs
    inner join admissions using (encounter_key, encounter_id)
    where clif_table = 'continuous'
),

running as (
    from drips where rate is distinct from 0
),

changes as (
    select distinct
        encounter_id, category, category_group, rate_unit,
        unnest(list_append(generate_series(start_minute, coalesce(end_minute, last_minute), 720), end_minute)) as minute
    from running
),

doses as (
    select
        changes.*,
        count(running.number) > 0 as is_on,
        max(running.rate) as rate,
        arg_max(running.name, running.start_minute) as name,
        max(running.known_minute) as known_minute,
        bool_and(running.is_moment) as is_moment
    from changes
    left join running
        on changes.encounter_id = running.encounter_id and changes.category = running.category
        and changes.minute >= running.start_minute and changes.minute < coalesce(running.end_minute, 1e12)
    where changes.minute is not null
    group by all
)

select
    encounter_id as hospitalization_id,
    utc(minute) as admin_dttm,
    coalesce(name, category) as med_name,
    category as med_category,
    category_group as med_group,
    'iv' as med_route_category,
    case when not is_on then 0 when rate_unit != 'flag' then rate end as med_dose,
    regexp_replace(nullif(rate_unit, 'flag'), '/h$', '/hr') as med_dose_unit,
    case
        when not is_on then 'stop'
        when lag(is_on) over in_time is not true then 'start'
        when rate is not distinct from lag(rate) over in_time then 'going'
        else 'dose_change'
    end as mar_action_category,
    if(is_on, 'administered', 'not_administered') as mar_action_group,
    utc(greatest(known_minute, stop_known_minute, minute)) as known_dttm,
    -- The source charted this rate at one moment, and did not say for how long it held.
    coalesce(is_moment, stop_known_minute is not null) as is_moment
from doses
left join (
    select encounter_id, category, start_minute as minute, min(known_minute) as stop_known_minute
    from drips
    where rate = 0 and is_moment
    group by all
) using (encounter_id, category, minute)
window in_time as (partition by encounter_id, category order by minute);

create temp view clif_medication_admin_intermittent as
select
    encounter_id as hospitalization_id,
    utc(start_minute) as admin_dttm,
    name as med_name,
    category as med_category,
    category_group as med_group,
    route as med_route_name,
    category_of('route', route) as med_route_category,
    amount::float as med_dose,
    amount_unit as med_dose_unit,
    'given' as mar_action_category,
    'administered' as mar_action_group,
    utc(known_minute) as known_dttm
from drugs
where clif_table = 'intermittent';

create temp view clif_medication_orders as
select
    encounter_id as hospitalization_id,
    number::varchar as med_order_id,
    utc(start_minute) as order_start_dttm,
    utc(end_minute) as order_end_dttm,
    name as med_name,
    category as med_category,
    category_group as med_group,
    route as med_route_name,
    amount as med_dose,
    amount_unit as med_dose_unit,
    false as prn,
    utc(known_minute) as known_dttm,
    precision_minutes
from drugs
where clif_table = 'orders';

create temp view sepsismart_intervals as
select
    encounter_id as hospitalization_id, utc(start_minute) as start_dttm, utc(end_minute) as end_dttm,
    utc(known_minute) as known_dttm, concept as code, name, rate, rate_unit, amount, amount_unit, route, is_order,
    is_total, precision_minutes
from drugs
where clif_table is null and concept not in ('ventilation', 'rrt', 'culture', 'blood_culture', 'screen');
