models:
  - name: features_static
    description: >
      One row per stay, as known at admission. `feature_catalog` describes the other columns.
    columns: &stay
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: features_first_day
    description: >
      One row per ICU stay, as known at 24 hours. `feature_catalog` describes the other columns.
    columns: *stay

  - name: features_hourly
    description: >
      One row per stay and hour, holding what became known in it. `feature_catalog` describes the other columns.
    columns: &stay_hour
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: hour, description: "{{ doc('hour') }}", config: {meta: {unit: hours}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: features_window
    description: >
      One row per stay and hour: longer windows, trends and scores as known then. `feature_catalog` describes the other columns.
    columns: *stay_hour

  - name: features_scores
    description: >
      One row per stay and hour: SOFA-2, kidney injury, coagulopathy and the vasopressors' dose as known then. No default
      training set holds them. `feature_catalog` describes the other columns.
    columns: *stay_hour

  - name: feature_catalog
    description: >
      One row per mart and feature, and per source for the columns of a registry.
    data_tests:
      - one_row_per: {name: feature_catalog_has_its_grain, arguments: {key: [mart, feature, source]}}
    columns:
      - {name: mart, description: "The table that holds the feature.", config: {meta: {unit: category}}}
      - {name: feature, description: "The column's name.", config: {meta: {unit: category}}}
      - {name: source, description: "The registry that the column belongs to; NULL for all other features.", config: {meta: {unit: category}}}
      - {name: concept, description: "The concept that it is a statistic of, if any.", config: {meta: {unit: category}}}
      - {name: statistic, description: "Which statistic of the concept, such as `max` or `change_24h`.", config: {meta: {unit: category}}}
      - {name: unit, description: "The feature's unit.", config: {meta: {unit: category}}}
      - {name: window_hours, description: "How far back it looks.", config: {meta: {unit: hours}}}
      - {name: description, description: "What it means.", config: {meta: {unit: text}}}
      - {name: known_at, description: "`prediction_time`, or `later` for what no model may use.", config: {meta: {unit: category}}}
      - {name: is_treatment, description: "It reflects a clinician's decision.", config: {meta: {unit: flag}}}
      - {name: low, description: "The lowest plausible value.", config: {meta: {unit: see unit}}}
      - {name: high, description: "The highest plausible value.", config: {meta: {unit: see unit}}}
      - {name: definition_hash, description: "Changes with the SQL, vars and seeds that define the feature in every source.", config: {meta: {unit: id}}}
      - {name: source_hashes, description: "As JSON, a hash for each source, which changes with its adapter and with your own codes for it.", config: {meta: {unit: id}}}
