format_version: 1
source: omop
adapter: omop
description: The OMOP Common Data Model 5.3 or 5.4, with or without its vocabulary.
ids: [person_id, visit_occurrence_id]

# A site need not fill every table, so it has a feed only if its rows show it.
feeds:
  cultures: {tables: [measurement, observation], by_site: true}
  medications: {tables: [drug_exposure], by_site: true}
  infusions: {tables: [drug_exposure], by_site: true}
  fluids: {tables: [drug_exposure, measurement], by_site: true}
  ventilation: {tables: [procedure_occurrence, device_exposure, measurement], by_site: true}
  renal_replacement: {tables: [procedure_occurrence], by_site: true}
  diagnoses: {tables: [condition_occurrence], by_site: true}

# Where the two versions name a column differently, both names are listed. A date is read as its midnight.
tables:
  person:
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      person_id: text
      gender_concept_id: integer
      year_of_birth: integer
      month_of_birth: {type: integer, optional: true}
      day_of_birth: {type: integer, optional: true}
  visit_occurrence:
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      time_zone: {type: text, from: time_zone}
      visit_occurrence_id: text
      person_id: text
      visit_concept_id: integer
      visit_start_date: timestamp
      visit_start_datetime: {type: timestamp, optional: true}
      visit_end_date: timestamp
      visit_end_datetime: {type: timestamp, optional: true}
      visit_type_concept_id: {type: integer, optional: true}
      admitting_source_concept_id: {type: integer, optional: true}
      discharge_to_concept_id: {type: integer, optional: true}
      admitted_from_concept_id: {type: integer, optional: true}
      discharged_to_concept_id: {type: integer, optional: true}
  visit_detail:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      time_zone: {type: text, from: time_zone}
      visit_occurrence_id: text
      visit_detail_concept_id: integer
      visit_detail_start_date: timestamp
      visit_detail_start_datetime: {type: timestamp, optional: true}
      visit_detail_end_date: timestamp
      visit_detail_end_datetime: {type: timestamp, optional: true}
      visit_detail_type_concept_id: {type: integer, optional: true}
      care_site_id: {type: text, optional: true}
      visit_detail_source_value: {type: text, optional: true}
  care_site:
    optional: true
    columns:
      source: {type: text, from: source}
      care_site_id: text
      care_site_name: {type: text, optional: true}
      place_of_service_concept_id: {type: integer, optional: true}
  death:
    optional: true
    columns:
      source: {type: text, from: source}
      person_id: text
      death_date: timestamp
      death_datetime: {type: timestamp, optional: true}
  observation_period:
    optional: true
    columns:
      source: {type: text, from: source}
      person_id: text
      observation_period_end_date: timestamp
  measurement:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      time_zone: {type: text, from: time_zone}
      person_id: text
      visit_occurrence_id: {type: text, optional: true}
      measurement_concept_id: integer
      measurement_source_concept_id: {type: integer, optional: true}
      measurement_source_value: {type: text, optional: true}
      measurement_date: timestamp
      measurement_datetime: {type: timestamp, optional: true}
      measurement_id: integer
      measurement_time: {type: text, optional: true}
      value_as_number: {type: number, optional: true}
      value_as_concept_id: {type: integer, optional: true}
      value_source_value: {type: text, optional: true}
      unit_concept_id: {type: integer, optional: true}
      unit_source_value: {type: text, optional: true}
      measurement_event_id: {type: integer, optional: true}
      meas_event_field_concept_id: {type: integer, optional: true}
  observation:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      time_zone: {type: text, from: time_zone}
      person_id: text
      visit_occurrence_id: {type: text, optional: true}
      observation_concept_id: integer
      observation_source_concept_id: {type: integer, optional: true}
      observation_source_value: {type: text, optional: true}
      observation_date: timestamp
      observation_datetime: {type: timestamp, optional: true}
      value_as_number: {type: number, optional: true}
      value_as_string: {type: text, optional: true}
      value_as_concept_id: {type: integer, optional: true}
      value_source_value: {type: text, optional: true}
      unit_concept_id: {type: integer, optional: true}
      unit_source_value: {type: text, optional: true}
  drug_exposure:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      time_zone: {type: text, from: time_zone}
      person_id: text
      visit_occurrence_id: {type: text, optional: true}
      drug_concept_id: integer
      drug_source_concept_id: {type: integer, optional: true}
      drug_source_value: {type: text, optional: true}
      drug_exposure_start_date: timestamp
      drug_exposure_start_datetime: {type: timestamp, optional: true}
      drug_exposure_end_date: {type: timestamp, optional: true}
      drug_exposure_end_datetime: {type: timestamp, optional: true}
      drug_type_concept_id: {type: integer, optional: true}
      quantity: {type: number, optional: true}
      dose_unit_source_value: {type: text, optional: true}
      route_concept_id: {type: integer, optional: true}
      route_source_value: {type: text, optional: true}
  procedure_occurrence:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      time_zone: {type: text, from: time_zone}
      person_id: text
      visit_occurrence_id: {type: text, optional: true}
      procedure_concept_id: integer
      procedure_source_concept_id: {type: integer, optional: true}
      procedure_source_value: {type: text, optional: true}
      procedure_date: timestamp
      procedure_datetime: {type: timestamp, optional: true}
      procedure_end_date: {type: timestamp, optional: true}
      procedure_end_datetime: {type: timestamp, optional: true}
  device_exposure:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      time_zone: {type: text, from: time_zone}
      person_id: text
      visit_occurrence_id: {type: text, optional: true}
      device_concept_id: integer
      device_source_concept_id: {type: integer, optional: true}
      device_source_value: {type: text, optional: true}
      device_exposure_start_date: timestamp
      device_exposure_start_datetime: {type: timestamp, optional: true}
      device_exposure_end_date: {type: timestamp, optional: true}
      device_exposure_end_datetime: {type: timestamp, optional: true}
  condition_occurrence:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      time_zone: {type: text, from: time_zone}
      person_id: text
      visit_occurrence_id: {type: text, optional: true}
      condition_concept_id: integer
      condition_source_concept_id: {type: integer, optional: true}
      condition_source_value: {type: text, optional: true}
      condition_start_date: timestamp
      condition_start_datetime: {type: timestamp, optional: true}
  specimen:
    optional: true
    columns:
      source: {type: text, from: source}
      specimen_id: integer
      specimen_concept_id: integer
      specimen_source_value: {type: text, optional: true}
  fact_relationship:
    optional: true
    columns:
      source: {type: text, from: source}
      domain_concept_id_1: integer
      fact_id_1: integer
      domain_concept_id_2: integer
      fact_id_2: integer
  concept:
    optional: true
    # As Athena writes it.
    unquoted_tabs: true
    columns:
      source: {type: text, from: source}
      concept_id: integer
      concept_name: text
      vocabulary_id: text
      concept_code: text
