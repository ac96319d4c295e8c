format_version: 1
source: mimic4
adapter: mimic4
description: MIMIC-IV 2.2 and 3.x, the demo or the full release.
ids: [subject_id, hadm_id, stay_id, pharmacy_id]

feeds:
  cultures: {tables: [microbiologyevents]}
  medications: {tables: [prescriptions]}
  infusions: {tables: [inputevents]}
  fluids: {tables: [inputevents]}
  ventilation: {tables: [chartevents]}
  renal_replacement: {tables: [chartevents]}
  untestable_verbal: {tables: [chartevents]}
  diagnoses: {tables: [diagnoses_icd]}

tables:
  patients:
    folder: hosp
    columns:
      subject_id: text
      gender: text
      anchor_age: integer
      anchor_year: integer
      anchor_year_group: text
      dod: timestamp
  admissions:
    folder: hosp
    columns:
      subject_id: text
      hadm_id: text
      admittime: timestamp
      dischtime: timestamp
      deathtime: timestamp
      admission_type: text
      admission_location: text
      discharge_location: {type: text, optional: true}
      hospital_expire_flag: integer
  d_labitems:
    folder: hosp
    optional: true
    columns: {itemid: text, label: text, fluid: text}
  labevents:
    folder: hosp
    columns:
      labevent_id: integer
      subject_id: text
      hadm_id: text
      specimen_id: integer
      itemid: text
      charttime: timestamp
      storetime: timestamp
      value: text
      valuenum: number
      valueuom: text
      comments: text
  microbiologyevents:
    folder: hosp
    columns:
      microevent_id: integer
      subject_id: text
      hadm_id: text
      chartdate: timestamp
      charttime: timestamp
      spec_type_desc: text
      test_name: {type: text, optional: true}
      storedate: timestamp
      storetime: timestamp
      org_name: text
      micro_specimen_id: {type: text, optional: true}
      ab_name: {type: text, optional: true}
      interpretation: {type: text, optional: true}
  prescriptions:
    folder: hosp
    columns:
      row_id: {type: integer, from: row_number}
      hadm_id: text
      starttime: timestamp
      stoptime: timestamp
      drug: text
      dose_val_rx: {type: text, optional: true}
      dose_unit_rx: {type: text, optional: true}
      route: text
      pharmacy_id: {type: integer, optional: true}
  pharmacy:
    folder: hosp
    optional: true
    columns: {pharmacy_id: integer, frequency: text}
  emar:
    folder: hosp
    optional: true
    columns:
      row_id: {type: integer, from: row_number}
      pharmacy_id: integer
      charttime: timestamp
      storetime: timestamp
      event_txt: text
  diagnoses_icd:
    folder: hosp
    columns:
      row_id: {type: integer, from: row_number}
      hadm_id: text
      seq_num: integer
      icd_code: text
      icd_version: integer
  procedures_icd:
    folder: hosp
    columns:
      row_id: {type: integer, from: row_number}
      hadm_id: text
      icd_code: text
      icd_version: integer
  services:
    folder: hosp
    columns:
      row_id: {type: integer, from: row_number}
      hadm_id: text
      transfertime: timestamp
      curr_service: text
  transfers:
    folder: hosp
    optional: true
    columns:
      row_id: {type: integer, from: row_number}
      hadm_id: text
      eventtype: text
      careunit: text
      intime: timestamp
      outtime: timestamp
  icustays:
    folder: icu
    columns:
      subject_id: text
      hadm_id: text
      stay_id: text
      first_careunit: text
      intime: timestamp
      outtime: timestamp
  chartevents:
    folder: icu
    columns:
      row_id: {type: integer, from: row_number}
      hadm_id: text
      itemid: text
      charttime: timestamp
      storetime: timestamp
      value: text
      valuenum: number
      valueuom: text
  outputevents:
    folder: icu
    columns:
      row_id: {type: integer, from: row_number}
      hadm_id: text
      itemid: text
      charttime: timestamp
      storetime: timestamp
      value: number
      valueuom: text
  inputevents:
    folder: icu
    columns:
      row_id: {type: integer, from: row_number}
      hadm_id: text
      itemid: text
      starttime: timestamp
      endtime: timestamp
      storetime: timestamp
      amount: number
      amountuom: text
      rate: number
      rateuom: text
      patientweight: number
      orderid: {type: text, optional: true}
  procedureevents:
    folder: icu
    columns:
      row_id: {type: integer, from: row_number}
      hadm_id: text
      itemid: text
      starttime: timestamp
      endtime: timestamp
      storetime: timestamp
