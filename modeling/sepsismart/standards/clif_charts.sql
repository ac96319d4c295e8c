-- CLIF's tables of what was measured and charted.

create temp view coded as
select charted.*, encounter_id, codes.clif_table, codes.category, codes.unit as clif_unit, codes.category_group
from charted
inner join admissions using (encounter_key)
left join codes on charted.concept = codes.concept and codes.is_exported = 'true' and charted.precision_minutes = 1;

create temp view clif_vitals as
select
    encounter_id as hospitalization_id,
    utc(event_minute) as recorded_dttm,
    concept as vital_name,
    category as vital_category,
    value as vital_value,
    utc(known_minute) as known_dttm,
    is_unverified
from coded
where clif_table = 'vitals';

create temp view clif_labs as
select
    encounter_id as hospitalization_id,
    utc(event_minute) as lab_order_dttm,
    utc(event_minute) as lab_collect_dttm,
    utc(known_minute) as lab_result_dttm,
    category_group as lab_order_category,
    coded.concept as lab_name,
    category as lab_category,
    round(value / coalesce(units.factor, 1), 4) as lab_value_numeric,
    lab_value_numeric::varchar as lab_value,
    clif_unit as reference_unit,
    'blood/plasma/serum' as lab_specimen_category
from coded
left join seeds.units on coded.concept = units.concept and lower(coded.clif_unit) = units.unit
where clif_table = 'labs';

-- CLIF's tools read the total, so it is added up where only its three parts were charted.
create temp view clif_patient_assessments as
with parts as (
    select encounter_id, event_minute, known_minute, category, category_group, value
    from coded
    where clif_table = 'patient_assessments'
),

totals as (
    select encounter_id, event_minute, max(known_minute), 'gcs_total', min(category_group), sum(value)
    from parts
    where category like 'gcs%'
    group by encounter_id, event_minute
    having list_sort(list(category)) = ['gcs_eye', 'gcs_motor', 'gcs_verbal'] and min(value) > 0
)

select
    encounter_id as hospitalization_id,
    utc(event_minute) as recorded_dttm,
    category as assessment_category,
    category_group as assessment_group,
    case when category = 'gcs_verbal' and value = 0 then 'untestable' end as categorical_value,
    case when categorical_value is null then value end as numerical_value,
    null::varchar as text_value,
    utc(known_minute) as known_dttm
from (from parts union all from totals);

create temp view therapy_hours as
select encounter_id, concept, event_minute + shift as event_minute, known_minute + shift as known_minute, value
from main.stored_derived_facts
inner join admissions using (encounter_key)
where concept in ('ventilation', 'noninvasive_ventilation', 'rrt');

-- The warehouse does not tell a cannula from a mask, so both are `Other`, with a name.
create temp view clif_respiratory_support as
with signs as (
    select encounter_id, concept, event_minute, known_minute, value from coded where clif_table = 'respiratory_support'
    union all
    select * from therapy_hours where concept != 'rrt'
),

moments as (
    select
        encounter_id,
        event_minute,
        max(known_minute) as known_minute,
        max(value) filter (concept = 'ventilation') as ventilation,
        max(value) filter (concept = 'oxygen_device') as device,
        max(value) filter (concept = 'noninvasive_ventilation') as noninvasive,
        max(value) filter (concept = 'high_flow') as high_flow,
        max(value) filter (concept = 'fio2') as fio2,
        max(value) filter (concept = 'oxygen_flow') as flow,
        max(value) filter (concept = 'peep') as peep,
        max(value) filter (concept = 'tidal_volume') as tidal_volume,
        max(value) filter (concept = 'plateau_pressure') as plateau_pressure_obs,
        max(value) filter (concept = 'peak_pressure') as peak_inspiratory_pressure_obs,
        max(value) filter (concept = 'mean_airway_pressure') as mean_airway_pressure_obs,
        max(value) filter (concept = 'minute_volume') as minute_vent_obs,
        max(value) filter (concept = 'pressure_support') as pressure_support_set,
        max(value) filter (concept = 'set_resp_rate') as resp_rate_set
    from signs
    group by all
),

in_context as (
    select
        moments.*,
        last_value(ventilation ignore nulls) over recent as last_ventilation,
        last_value(noninvasive ignore nulls) over (
            partition by encounter_id order by event_minute range 240 preceding
        ) is not distinct from 1 as follows_a_mask
    from moments
    window recent as (partition by encounter_id order by event_minute range 480 preceding)
)

select
    encounter_id as hospitalization_id,
    utc(event_minute) as recorded_dttm,
    case
        when ventilation = 1 and noninvasive = 1 then 'NIPPV'
        -- A setting soon after a mask was charted names no device, and CLIF's tools carry the mask forward.
        when ventilation = 1 then case when not follows_a_mask then 'IMV' end
        when high_flow = 1 and (ventilation = 0 or last_ventilation is distinct from 1) then 'High Flow NC'
        when device = 0 and last_ventilation is distinct from 1 then 'Room Air'
        when ventilation = 0 then 'Other'
    end as device_category,
    case
        when device_category = 'Other' then if(device > 0, 'cannula or mask', 'off the ventilator')
        when device_category is null and ventilation = 1 then 'on a ventilator'
    end as device_name,
    null::varchar as mode_category,
    null::integer as tracheostomy,
    fio2 / 100 as fio2_set,
    flow as lpm_set,
    null::double as tidal_volume_set,
    resp_rate_set,
    null::double as pressure_control_set,
    pressure_support_set,
    null::double as peak_inspiratory_pressure_set,
    null::double as inspiratory_time_set,
    peep as peep_set,
    tidal_volume as tidal_volume_obs,
    null::double as resp_rate_obs,
    plateau_pressure_obs,
    peak_inspiratory_pressure_obs,
    mean_airway_pressure_obs,
    minute_vent_obs,
    utc(known_minute) as known_dttm
from in_context
where coalesce(device_category, device_name) is not null or coalesce(fio2, flow, peep) is not null;

-- The warehouse does not tell continuous from intermittent therapy, and CLIF 2.1 has this table alone.
create temp view clif_crrt_therapy as
select
    encounter_id as hospitalization_id,
    utc(event_minute) as recorded_dttm,
    null::varchar as crrt_mode_category,
    null::float as blood_flow_rate,
    null::float as pre_filter_replacement_fluid_rate,
    null::float as post_filter_replacement_fluid_rate,
    null::float as dialysate_flow_rate,
    null::float as ultrafiltration_out,
    utc(min(known_minute)) as known_dttm
from (
    select encounter_id, event_minute, known_minute, value from therapy_hours where concept = 'rrt'
    union all
    select encounter_id, event_minute, known_minute, value from coded where clif_table = 'crrt_therapy'
)
where value > 0
group by encounter_id, event_minute;

-- This table is of CLIF 3.0, but it is where CLIF's own SOFA-2 looks for urine in a 2.1 folder.
create temp view clif_output as
select
    encounter_id as hospitalization_id,
    utc(event_minute) as recorded_dttm,
    item as output_name,
    if(category = 'urine', 'urinary_other', 'other') as output_category,
    category as output_group,
    value as output_volume,
    utc(known_minute) as known_dttm
from coded
where clif_table = 'output';

create temp view sepsismart_observations as
select
    encounter_id as hospitalization_id, utc(event_minute) as event_dttm, utc(known_minute) as known_dttm,
    concept as code, value, is_unverified, item, precision_minutes, null::varchar as rejection
from coded
where clif_table is null and concept not in ('culture', 'blood_culture', 'screen')

union all

select encounter_id, utc(event_minute), null, concept, null, false, null, precision_minutes, reason
from doubts
inner join admissions using (encounter_key);
