{{ config(enabled=adapter_enabled('eicu')) }}

select
    patientunitstayid as stay_id,
    patienthealthsystemstayid as encounter_id,
    uniquepid as patient_id,
    hospitalid as site,
    lower(gender) as gender,
    age,
    admissionheight as height,
    admissionweight as weight,
    -- Offsets count from each unit admission. An encounter's clock starts at its hospital admission.
    -hospitaladmitoffset as start_minute,
    unitdischargeoffset - hospitaladmitoffset as end_minute,
    hospitaldischargeoffset - hospitaladmitoffset as discharge_minute,
    hospitaldischargeyear as discharge_year,
    lower(hospitaldischargestatus) as hospital_status,
    lower(unitdischargestatus) as unit_status,
    unittype as care_unit,
    case when lower(unitstaytype) like 'stepdown%' then 'step_down' end as setting,
    unitadmitsource as admit_source,
    unitdischargelocation as next_place,
    hospitaldischargelocation as discharge_location
from {{ optional_source('eicu', 'patient', {
    'unitdischargelocation': 'string', 'hospitaldischargelocation': 'string',
}) }}
