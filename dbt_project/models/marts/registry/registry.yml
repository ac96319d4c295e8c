models:
  - name: cohort_registry
    description: One row per registry patient who passes every eligibility step of the manifest.
    data_tests: &one_row_per_stay
      - one_row_per: {arguments: {key: [stay_key]}}
    columns:
      - &stay_key {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}
      - &source {name: source, description: The registry's name., config: {meta: {unit: category}}}
      - &stay_id {name: stay_id, description: The row's id in the registry., config: {meta: {unit: id}}}
      - {name: patient_id, description: "The patient's id, which is `stay_id` unless the manifest names another.", config: {meta: {unit: id}}}

  - name: registry_steps
    description: One row per registry and eligibility step, whether or not anyone fails it.
    columns:
      - *source
      - &step {name: step, description: "The step's place in the manifest, from 1.", config: {meta: {unit: ordinal}}}
      - &description {name: description, description: What the step requires., config: {meta: {unit: text}}}

  - name: registry_exclusions
    description: One row per excluded registry patient, with the first step that the patient fails.
    data_tests: *one_row_per_stay
    columns: [*stay_key, *source, *stay_id, *step, *description]

  - name: features_registry
    description: >
      One row per registry patient, with the columns that are known at time zero. The manifests decide
      which there are; `feature_catalog` describes each, with its unit.
    data_tests: *one_row_per_stay
    columns: [*stay_key, *source, *stay_id]

  - name: registry_retrospective
    description: >
      One row per registry patient, with the columns that are known only after time zero. They feed no
      training set. `feature_catalog` describes each, with its unit.
    data_tests: *one_row_per_stay
    columns: [*stay_key, *source, *stay_id]

  - name: registry_catalog
    description: One row per registry and feature, as `feature_catalog` lists it.
    columns:
      - {name: mart, description: "`features_registry` or `registry_retrospective`.", config: {meta: {unit: category}}}
      - {name: feature, description: The column's name in that mart., config: {meta: {unit: category}}}
      - *source
      - {name: concept, description: "The concept, where the column is one.", config: {meta: {unit: category}}}
      - {name: statistic, description: "`min`, `max`, `mean` or `sum`; NULL for a single value.", config: {meta: {unit: category}}}
      - {name: unit, description: "The unit in the mart, after any conversion.", config: {meta: {unit: category}}}
      - {name: window_hours, description: "NULL: a registry states no window.", config: {meta: {unit: hours}}}
      - {name: description, description: What the column holds., config: {meta: {unit: text}}}
      - {name: known_at, description: "`prediction_time` or `later`.", config: {meta: {unit: category}}}
      - {name: is_treatment, description: The feature reflects a clinician's decision., config: {meta: {unit: flag}}}
      - {name: low, description: "The lowest plausible value, in `unit`.", config: {meta: {unit: see unit}}}
      - {name: high, description: "The highest plausible value, in `unit`.", config: {meta: {unit: see unit}}}
      - {name: definition_hash, description: Changes with the manifest's settings and the SQL and seeds that define the feature., config: {meta: {unit: id}}}
      - {name: time_zero, description: "The moment of prediction, in the manifest's words.", config: {meta: {unit: category}}}
