format_version: 1
source: clif
adapter: clif
description: The tables of the Common Longitudinal ICU data Format, version 2.1.
ids: [patient_id, hospitalization_id, stay_id, organism_id]

feeds:
  cultures: {tables: [microbiology_culture], by_site: true}
  medications: {tables: [medication_admin_intermittent, medication_orders], by_site: true}
  infusions: {tables: [medication_admin_continuous], by_site: true}
  fluids: {tables: [medication_admin_continuous], by_site: true}
  ventilation: {tables: [respiratory_support], by_site: true}
  renal_replacement: {tables: [crrt_therapy], by_site: true}
  diagnoses: {tables: [hospital_diagnosis], by_site: true}

# `sepsismart export` adds the last three tables, and the columns known_dttm, followed_dttm, period, stay_id,
# is_unverified, is_moment, diagnosis_rank and precision_minutes. They are no part of CLIF.
tables:
  patient:
    file: [clif_patient, patient]
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      patient_id: text
      sex_category: {type: text, optional: true}
      birth_date: {type: date, optional: true}
      death_dttm: {type: timestamp, optional: true}
  hospitalization:
    file: [clif_hospitalization, hospitalization]
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      patient_id: text
      hospitalization_id: text
      admission_dttm: timestamp
      discharge_dttm: timestamp
      age_at_admission: {type: number, optional: true}
      admission_type_category: {type: text, optional: true}
      discharge_category: {type: text, optional: true}
      period: {type: text, optional: true}
      followed_dttm: {type: timestamp, optional: true}
  adt:
    file: [clif_adt, adt]
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      hospital_id: {type: text, optional: true}
      in_dttm: timestamp
      out_dttm: timestamp
      location_name: {type: text, optional: true}
      location_category: text
      location_type: {type: text, optional: true}
      stay_id: {type: text, optional: true}
      time_zone: {type: text, from: time_zone}
  vitals:
    file: [clif_vitals, vitals]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      recorded_dttm: timestamp
      vital_category: text
      vital_value: number
      known_dttm: {type: timestamp, optional: true}
      is_unverified: {type: boolean, optional: true}
  labs:
    file: [clif_labs, labs]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      lab_collect_dttm: timestamp
      lab_order_dttm: {type: timestamp, optional: true}
      lab_result_dttm: {type: timestamp, optional: true}
      lab_category: text
      lab_value: {type: text, optional: true}
      lab_value_numeric: {type: number, optional: true}
      reference_unit: {type: text, optional: true}
      lab_specimen_category: {type: text, optional: true}
      lab_loinc_code: {type: text, optional: true}
  patient_assessments:
    file: [clif_patient_assessments, patient_assessments]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      recorded_dttm: timestamp
      assessment_category: text
      numerical_value: number
      categorical_value: {type: text, optional: true}
      text_value: {type: text, optional: true}
      known_dttm: {type: timestamp, optional: true}
  respiratory_support:
    file: [clif_respiratory_support, respiratory_support]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      recorded_dttm: timestamp
      device_category: text
      device_name: {type: text, optional: true}
      mode_category: {type: text, optional: true}
      fio2_set: {type: number, optional: true}
      lpm_set: {type: number, optional: true}
      peep_set: {type: number, optional: true}
      tidal_volume_set: {type: number, optional: true}
      tidal_volume_obs: {type: number, optional: true}
      plateau_pressure_obs: {type: number, optional: true}
      peak_inspiratory_pressure_obs: {type: number, optional: true}
      mean_airway_pressure_obs: {type: number, optional: true}
      minute_vent_obs: {type: number, optional: true}
      pressure_support_set: {type: number, optional: true}
      resp_rate_set: {type: number, optional: true}
      known_dttm: {type: timestamp, optional: true}
  crrt_therapy:
    file: [clif_crrt_therapy, crrt_therapy]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      recorded_dttm: timestamp
      blood_flow_rate: {type: number, optional: true}
      known_dttm: {type: timestamp, optional: true}
  ecmo_mcs:
    file: [clif_ecmo_mcs, ecmo_mcs]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      recorded_dttm: timestamp
      mcs_group: {type: text, optional: true}
      device_category: {type: text, optional: true}
      ecmo_configuration_category: {type: text, optional: true}
  medication_admin_continuous:
    file: [clif_medication_admin_continuous, medication_admin_continuous]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      med_order_id: {type: text, optional: true}
      admin_dttm: timestamp
      med_name: {type: text, optional: true}
      med_category: text
      med_dose: {type: number, optional: true}
      med_dose_unit: {type: text, optional: true}
      med_route_name: {type: text, optional: true}
      med_group: {type: text, optional: true}
      is_moment: {type: boolean, optional: true}
      med_route_category: {type: text, optional: true}
      mar_action_category: {type: text, optional: true}
      known_dttm: {type: timestamp, optional: true}
  medication_admin_intermittent:
    file: [clif_medication_admin_intermittent, medication_admin_intermittent]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      admin_dttm: timestamp
      med_name: {type: text, optional: true}
      med_category: text
      med_dose: {type: number, optional: true}
      med_dose_unit: {type: text, optional: true}
      med_route_name: {type: text, optional: true}
      med_route_category: {type: text, optional: true}
      mar_action_category: {type: text, optional: true}
      known_dttm: {type: timestamp, optional: true}
  medication_orders:
    file: [clif_medication_orders, medication_orders]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      order_start_dttm: timestamp
      order_end_dttm: timestamp
      ordered_dttm: {type: timestamp, optional: true}
      med_name: {type: text, optional: true}
      med_category: text
      med_dose: {type: number, optional: true}
      med_dose_unit: {type: text, optional: true}
      med_route_name: {type: text, optional: true}
      med_order_status_name: {type: text, optional: true}
      prn: {type: boolean, optional: true}
      known_dttm: {type: timestamp, optional: true}
      precision_minutes: {type: integer, optional: true}
  microbiology_culture:
    file: [clif_microbiology_culture, microbiology_culture]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      organism_id: {type: text, optional: true}
      collect_dttm: timestamp
      order_dttm: {type: timestamp, optional: true}
      result_dttm: {type: timestamp, optional: true}
      fluid_name: {type: text, optional: true}
      fluid_category: text
      method_category: {type: text, optional: true}
      organism_name: {type: text, optional: true}
      organism_category: {type: text, optional: true}
      precision_minutes: {type: integer, optional: true}
  microbiology_susceptibility:
    file: [clif_microbiology_susceptibility, microbiology_susceptibility]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      organism_id: text
      antimicrobial_name: {type: text, optional: true}
      antimicrobial_category: text
      susceptibility_category: text
  hospital_diagnosis:
    file: [clif_hospital_diagnosis, hospital_diagnosis]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      diagnosis_code: text
      diagnosis_code_format: text
      diagnosis_primary: {type: boolean, optional: true}
      diagnosis_rank: {type: number, optional: true}
  patient_procedures:
    file: [clif_patient_procedures, patient_procedures]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      procedure_code: text
      procedure_code_format: text
  intake_output:
    file: [clif_intake_output, intake_output]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      intake_dttm: timestamp
      fluid_name: text
      amount: number
      in_out_flag: boolean
  output:
    file: [clif_output, output]
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      recorded_dttm: timestamp
      output_name: {type: text, optional: true}
      output_group: text
      output_volume: number
      known_dttm: {type: timestamp, optional: true}
  sepsismart_observations:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      event_dttm: timestamp
      known_dttm: {type: timestamp, optional: true}
      code: text
      value: number
      is_unverified: {type: boolean, optional: true}
      item: {type: text, optional: true}
      precision_minutes: {type: integer, optional: true}
      rejection: {type: text, optional: true}
  sepsismart_intervals:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      start_dttm: timestamp
      end_dttm: timestamp
      known_dttm: {type: timestamp, optional: true}
      code: text
      name: {type: text, optional: true}
      rate: {type: number, optional: true}
      rate_unit: {type: text, optional: true}
      amount: {type: number, optional: true}
      amount_unit: {type: text, optional: true}
      route: {type: text, optional: true}
      is_order: {type: boolean, optional: true}
      is_total: {type: boolean, optional: true}
      precision_minutes: {type: integer, optional: true}
  sepsismart_attributes:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      hospitalization_id: text
      stay_id: {type: text, optional: true}
      name: text
      value: {type: number, optional: true}
      value_text: {type: text, optional: true}
      known_dttm: {type: timestamp, optional: true}
