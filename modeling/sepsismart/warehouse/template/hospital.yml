format_version: 1
source: hospital
adapter: hospital
description: Our own exports. A table is a file of its name, as CSV, gzipped CSV, xlsx or Parquet.

# Name your zone, so that times stay in order when the clocks change.
# time_zone: Europe/Berlin

# List only what is recorded for every patient. Without a feed, no row means unknown, not none.
feeds: [cultures, medications, infusions, diagnoses]

# The columns that tie a row to one patient, so that a build redoes only the patients who changed.
# Remove this line if a model of the adapter lets one patient's rows affect another's.
ids: [patient_id, visit_id, stay_id]

tables:
  icu_stays:
    columns:
      stay_id: text
      visit_id: text
      patient_id: text
      unit: text
      age: number
      sex: text
      admitted_at: timestamp
      left_at: timestamp
      died_at: timestamp
  results:
    columns:
      row_id: {type: integer, from: row_number}
      visit_id: text
      test: text
      taken_at: timestamp
      reported_at: timestamp
      result: {type: text, holds_numbers: true}
      unit: text
  medications:
    columns:
      row_id: {type: integer, from: row_number}
      visit_id: text
      drug: text
      route: text
      started_at: timestamp
      stopped_at: timestamp
      rate: number
      rate_unit: text
  diagnoses:
    columns:
      row_id: {type: integer, from: row_number}
      visit_id: text
      icd10: text
