format_version: 1
source: meds
adapter: meds
description: A data set in the Medical Event Data Standard, 0.3 or 0.4.
ids: [subject_id, hadm_id, visit_id, icustay_id]

# MEDS does not say what a hospital records, so a site has a feed only if its rows show it.
feeds:
  cultures: {by_site: true}
  medications: {by_site: true}
  infusions: {by_site: true}
  fluids: {by_site: true}
  ventilation: {by_site: true}
  renal_replacement: {by_site: true}
  diagnoses: {by_site: true}
  untestable_verbal: {tables: [dataset], only_with: {dataset_name: MIMIC}}

tables:
  events:
    pattern: data/**/*.parquet
    columns:
      source: {type: text, from: source}
      row_id: {type: integer, from: row_number}
      subject_id: text
      time: timestamp
      code: text
      numeric_value: {type: number, optional: true}
      text_value: {type: text, optional: true}
      # MEDS allows further columns. These are those of its conversions from MIMIC-IV and from OMOP.
      unit: {type: text, optional: true}
      hadm_id: {type: text, optional: true}
      visit_id: {type: text, optional: true}
      icustay_id: {type: text, optional: true}
      order_id: {type: text, optional: true}
      poe_id: {type: text, optional: true}
      route: {type: text, optional: true}
      frequency: {type: text, optional: true}
      end_time: {type: timestamp, optional: true, header: end}
      # And these are those of `sepsismart export`.
      known_time: {type: timestamp, optional: true}
      followed_time: {type: timestamp, optional: true}
      precision_minutes: {type: integer, optional: true}
      is_unverified: {type: boolean, optional: true}
      is_total: {type: boolean, optional: true}
      age_years: {type: number, optional: true}
      period: {type: text, optional: true}
      site: {type: text, optional: true}
  codes:
    folder: metadata
    optional: true
    columns:
      source: {type: text, from: source}
      code: text
      description: {type: text, optional: true}
      parent_codes: {type: text, optional: true}
  subject_splits:
    folder: metadata
    optional: true
    columns:
      source: {type: text, from: source}
      subject_id: text
  dataset:
    folder: metadata
    file: dataset.json
    optional: true
    columns:
      source: {type: text, from: source}
      dataset_name: {type: text, optional: true}
      meds_version: {type: text, optional: true}
      created_at: {type: text, optional: true}
