format_version: 1
source: mimic3
adapter: mimic3
description: MIMIC-III 1.4, the demo or the full release.
ids: [subject_id, hadm_id, icustay_id]

feeds:
  cultures: {tables: [microbiologyevents]}
  medications: {tables: [prescriptions]}
  infusions: {tables: [inputevents_cv, inputevents_mv]}
  fluids: {tables: [inputevents_cv, inputevents_mv]}
  ventilation: {tables: [chartevents]}
  renal_replacement: {tables: [chartevents]}
  untestable_verbal: {tables: [chartevents]}
  diagnoses: {tables: [diagnoses_icd]}

tables:
  patients:
    columns: {subject_id: text, gender: text, dob: timestamp, dod: timestamp}
  admissions:
    columns:
      subject_id: text
      hadm_id: text
      admittime: timestamp
      dischtime: timestamp
      deathtime: timestamp
      admission_type: text
      admission_location: text
      diagnosis: {type: text, optional: true}
      edregtime: timestamp
      edouttime: {type: timestamp, optional: true}
      discharge_location: {type: text, optional: true}
      hospital_expire_flag: integer
  icustays:
    columns:
      subject_id: text
      hadm_id: text
      icustay_id: text
      dbsource: text
      first_careunit: text
      intime: timestamp
      outtime: timestamp
  chartevents:
    columns:
      row_id: integer
      hadm_id: text
      itemid: text
      charttime: timestamp
      storetime: timestamp
      value: text
      valuenum: number
      valueuom: text
      error: integer
      stopped: text
  labevents:
    columns:
      row_id: integer
      subject_id: text
      hadm_id: text
      itemid: text
      charttime: timestamp
      value: text
      valuenum: number
      valueuom: text
  outputevents:
    columns:
      row_id: integer
      hadm_id: text
      itemid: text
      charttime: timestamp
      storetime: timestamp
      value: number
      valueuom: text
      iserror: integer
  inputevents_cv:
    columns:
      row_id: integer
      hadm_id: text
      icustay_id: text
      itemid: text
      charttime: timestamp
      storetime: timestamp
      amount: number
      amountuom: text
      rate: number
      rateuom: text
      stopped: text
      orderid: {type: text, optional: true}
  inputevents_mv:
    columns:
      row_id: integer
      hadm_id: text
      icustay_id: text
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
      ordercategoryname: text
      statusdescription: text
  procedureevents_mv:
    columns:
      row_id: integer
      hadm_id: text
      itemid: text
      starttime: timestamp
      endtime: timestamp
      storetime: timestamp
      statusdescription: text
  prescriptions:
    columns:
      row_id: integer
      hadm_id: text
      startdate: timestamp
      enddate: timestamp
      drug_type: text
      drug: text
      dose_val_rx: {type: text, optional: true}
      dose_unit_rx: {type: text, optional: true}
      route: text
  microbiologyevents:
    columns:
      row_id: integer
      hadm_id: text
      chartdate: timestamp
      charttime: timestamp
      spec_type_desc: text
      org_name: text
      ab_name: {type: text, optional: true}
      interpretation: {type: text, optional: true}
  diagnoses_icd:
    columns: {row_id: integer, hadm_id: text, seq_num: integer, icd9_code: text}
  procedures_icd:
    columns: {row_id: integer, hadm_id: text, icd9_code: text}
  transfers:
    optional: true
    columns:
      row_id: integer
      hadm_id: text
      eventtype: text
      curr_careunit: text
      intime: timestamp
      outtime: timestamp
  services:
    columns: {row_id: integer, hadm_id: text, transfertime: timestamp, curr_service: text}
