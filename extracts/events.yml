format_version: 1
source: events
adapter: events
description: Files in the shape of the input contract, and optionally a map from local codes to concepts.
ids: [patient_id, encounter_id, stay_id]

# Nothing is known about these files, so a site has a feed only if its rows show it.
feeds:
  cultures: {tables: [observations, microbiology], by_site: true}
  medications: {tables: [intervals], by_site: true}
  infusions: {tables: [intervals], by_site: true}
  fluids: {tables: [intervals, observations], by_site: true}
  ventilation: {tables: [intervals, observations], by_site: true}
  renal_replacement: {tables: [intervals, observations], by_site: true}
  diagnoses: {tables: [attributes], by_site: true}

# A file may have either of `x_minute` and `x_time`. A time is written as minutes since 1970.
# A date with no time sets its `precision_column` to 1440, or with `ends_day` stands for the end of that day.
tables:
  encounters:
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      encounter_id: text
      patient_id: text
      site: {type: text, optional: true}
      admit_minute: {type: integer, optional: true}
      admit_time: {type: timestamp, optional: true, fills: admit_minute}
      discharge_minute: {type: integer, optional: true}
      discharge_time: {type: timestamp, optional: true, fills: discharge_minute, ends_day: true}
      encounter_order: {type: integer, optional: true}
      age_years: {type: number, optional: true, unit: years}
      sex: {type: text, optional: true}
      period: {type: text, optional: true}
      admitted_at: {type: timestamp, from: local_start}
      time_zone: {type: text, from: time_zone}
      rejection: {type: text, optional: true}
  stays:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      stay_id: text
      encounter_id: text
      start_minute: integer
      start_time: {type: timestamp, optional: true, fills: start_minute}
      end_minute: {type: integer, optional: true}
      end_time: {type: timestamp, optional: true, fills: end_minute, ends_day: true}
      first_hour: {type: integer, optional: true}
      is_timed: {type: boolean, optional: true}
      age_years: {type: number, optional: true, unit: years}
      sex: {type: text, optional: true}
      care_unit: {type: text, optional: true}
      setting: {type: text, optional: true}
      admitted_at: {type: timestamp, from: local_start}
      time_zone: {type: text, from: time_zone}
      rejection: {type: text, optional: true}
  locations:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      encounter_id: text
      start_minute: integer
      start_time: {type: timestamp, optional: true, fills: start_minute}
      end_minute: {type: integer, optional: true}
      end_time: {type: timestamp, optional: true, fills: end_minute, ends_day: true}
      setting: {type: text, optional: true}
      care_unit: {type: text, optional: true}
      admitted_at: {type: timestamp, from: local_start}
      time_zone: {type: text, from: time_zone}
      rejection: {type: text, optional: true}
  observations:
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      encounter_id: text
      event_minute: integer
      event_time: {type: timestamp, optional: true, fills: event_minute, precision_column: precision_minutes}
      code: text
      known_minute: {type: integer, optional: true}
      known_time: {type: timestamp, optional: true, fills: known_minute, ends_day: true}
      value: {type: text, optional: true, holds_numbers: true}
      value_text: {type: text, optional: true, holds_numbers: true}
      unit: {type: text, optional: true}
      is_unverified: {type: boolean, optional: true}
      item: {type: text, optional: true}
      precision_minutes: {type: integer, optional: true}
      rejection: {type: text, optional: true}
  intervals:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      encounter_id: text
      start_minute: integer
      start_time: {type: timestamp, optional: true, fills: start_minute, precision_column: precision_minutes}
      code: {type: text, optional: true}
      name: {type: text, optional: true}
      end_minute: {type: integer, optional: true}
      end_time: {type: timestamp, optional: true, fills: end_minute}
      known_minute: {type: integer, optional: true}
      known_time: {type: timestamp, optional: true, fills: known_minute, ends_day: true}
      rate: {type: number, optional: true, unit_column: rate_unit}
      rate_text: {type: text, optional: true, holds_numbers: true}
      rate_unit: {type: text, optional: true}
      amount: {type: number, optional: true, unit_column: amount_unit}
      amount_unit: {type: text, optional: true}
      weight_kg: {type: number, optional: true, unit: kg}
      route: {type: text, optional: true}
      is_order: {type: boolean, optional: true}
      is_total: {type: boolean, optional: true}
      item: {type: text, optional: true}
      precision_minutes: {type: integer, optional: true}
      rejection: {type: text, optional: true}
  microbiology:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      encounter_id: text
      specimen: text
      event_minute: integer
      event_time: {type: timestamp, optional: true, fills: event_minute, precision_column: precision_minutes}
      specimen_id: {type: text, optional: true}
      known_minute: {type: integer, optional: true}
      known_time: {type: timestamp, optional: true, fills: known_minute, ends_day: true}
      organism: {type: text, optional: true}
      antibiotic: {type: text, optional: true}
      interpretation: {type: text, optional: true}
      precision_minutes: {type: integer, optional: true}
      rejection: {type: text, optional: true}
  attributes:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      encounter_id: text
      name: text
      stay_id: {type: text, optional: true}
      value: {type: number, optional: true}
      value_text: {type: text, optional: true}
      known_minute: {type: integer, optional: true}
      known_time: {type: timestamp, optional: true, fills: known_minute, ends_day: true}
      rejection: {type: text, optional: true}
  outcomes:
    optional: true
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      stay_id: {type: text, optional: true}
      encounter_id: {type: text, optional: true}
      died_icu: {type: boolean, optional: true}
      died_hospital: {type: boolean, optional: true}
      death_minute: {type: integer, optional: true}
      death_time: {type: timestamp, optional: true, fills: death_minute, precision_column: death_precision_minutes}
      death_precision_minutes: {type: integer, optional: true}
      followed_minute: {type: integer, optional: true}
      followed_time: {type: timestamp, optional: true, fills: followed_minute}
      died_28d: {type: boolean, optional: true}
      died_30d: {type: boolean, optional: true}
      reported_sepsis: {type: boolean, optional: true}
      reported_onset_minute: {type: integer, optional: true}
      reported_onset_time: {type: timestamp, optional: true, fills: reported_onset_minute}
      reported_label_minute: {type: integer, optional: true}
      reported_label_time: {type: timestamp, optional: true, fills: reported_label_minute}
      rejection: {type: text, optional: true}
  codes:
    optional: true
    columns:
      source: {type: text, from: source}
      code: text
      concept: text
