models:
  - name: core_encounters
    description: One row per hospital encounter.
    config: {contract: {enforced: true}}
    data_tests:
      - one_row_per: {name: encounters_are_unique, arguments: {key: [source, encounter_id]}}
    columns:
      - {name: encounter_key, data_type: integer}
      - {name: source, data_type: string}
      - {name: encounter_id, data_type: string}
      - {name: patient_id, data_type: string}
      - {name: site, data_type: string}
      - {name: admit_minute, data_type: integer}
      - {name: discharge_minute, data_type: integer}
      - {name: encounter_order, data_type: bigint}
      - {name: period, data_type: string}
      - {name: age_years, data_type: double}
      - {name: sex, data_type: string}

  - name: core_stays
    description: One row per ICU stay or registry patient.
    config: {contract: {enforced: true}}
    data_tests:
      - one_row_per: {name: stays_are_unique, arguments: {key: [source, stay_id]}}
    columns:
      - {name: stay_key, data_type: integer}
      - {name: encounter_key, data_type: integer}
      - {name: source, data_type: string}
      - {name: stay_id, data_type: string}
      - {name: encounter_id, data_type: string}
      - {name: patient_id, data_type: string}
      - {name: site, data_type: string}
      - {name: period, data_type: string}
      - {name: start_minute, data_type: integer}
      - {name: end_minute, data_type: integer}
      - {name: admitted_at, data_type: "{{ 'timestamp_ntz' if target.type == 'spark' else 'timestamp' }}"}
      - {name: time_zone, data_type: string}
      - {name: first_hour, data_type: integer}
      - {name: is_timed, data_type: boolean}
      - {name: age_years, data_type: double}
      - {name: sex, data_type: string}
      - {name: care_unit, data_type: string}
      - {name: setting, data_type: string}
      - {name: problem, data_type: string}

  - name: core_observations
    description: One row per observation of a concept, in the concept's unit. A rejected one has a NULL value.
    config: {contract: {enforced: true}}
    columns:
      - {name: source, data_type: string}
      - {name: encounter_key, data_type: integer}
      - {name: concept, data_type: string}
      - {name: event_minute, data_type: integer}
      - {name: known_minute, data_type: integer}
      - {name: precision_minutes, data_type: integer}
      - {name: value, data_type: "decimal(12,4)"}
      - {name: is_unverified, data_type: boolean}
      - {name: item, data_type: string}
      - {name: status, data_type: string}
      - {name: reason, data_type: string}
      - {name: raw_value, data_type: double}
      - {name: raw_unit, data_type: string}
      - {name: code, data_type: string}
      - {name: origin, data_type: string}
      - {name: row_id, data_type: bigint}
      - {name: part, data_type: integer}

  - name: core_intervals
    description: One row per drug, fluid or session of a concept. A rejected one has no rate or volume.
    config: {contract: {enforced: true}}
    columns:
      - {name: source, data_type: string}
      - {name: encounter_key, data_type: integer}
      - {name: concept, data_type: string}
      - {name: start_minute, data_type: integer}
      - {name: end_minute, data_type: integer}
      - {name: known_minute, data_type: integer}
      - {name: rate_known_minute, data_type: integer}
      - {name: precision_minutes, data_type: integer}
      - {name: rate, data_type: "decimal(12,4)"}
      - {name: volume, data_type: "decimal(12,4)"}
      - {name: is_order, data_type: boolean}
      - {name: is_total, data_type: boolean}
      - {name: is_amount_only, data_type: boolean}
      - {name: is_intravenous, data_type: boolean}
      - {name: status, data_type: string}
      - {name: reason, data_type: string}
      - {name: raw_value, data_type: double}
      - {name: raw_unit, data_type: string}
      - {name: code, data_type: string}
      - {name: item_code, data_type: string}
      - {name: label, data_type: string}
      - {name: route, data_type: string}
      - {name: dose, data_type: double}
      - {name: dose_unit, data_type: string}
      - {name: origin, data_type: string}
      - {name: row_id, data_type: bigint}
      - {name: part, data_type: integer}

  - name: core_attributes
    description: One row per code, admission detail or supplied score.
    config: {contract: {enforced: true}}
    columns:
      - {name: source, data_type: string}
      - {name: encounter_key, data_type: integer}
      - {name: stay_key, data_type: integer}
      - {name: name, data_type: string}
      - {name: value, data_type: double}
      - {name: value_text, data_type: string}
      - {name: known_minute, data_type: integer}
      - {name: origin, data_type: string}
      - {name: row_id, data_type: bigint}
      - {name: part, data_type: integer}

  - name: core_outcomes
    description: One row per stay. No feature may descend from it.
    config: {contract: {enforced: true}}
    data_tests:
      - one_row_per: {name: outcomes_are_unique, arguments: {key: [stay_key]}}
    columns:
      - {name: stay_key, data_type: integer}
      - {name: died_icu, data_type: boolean}
      - {name: died_hospital, data_type: boolean}
      - {name: death_minute, data_type: integer}
      - {name: death_precision_minutes, data_type: integer}
      - {name: followed_minute, data_type: integer}
      - {name: died_28d, data_type: boolean}
      - {name: died_30d, data_type: boolean}
      - {name: reported_sepsis, data_type: boolean}
      - {name: reported_onset_minute, data_type: integer}
      - {name: reported_label_minute, data_type: integer}

  - name: code_map
    description: One row per source and code, with its concept. Two rows for a code would double its facts.
    data_tests:
      - one_row_per: {name: codes_have_one_concept, arguments: {key: [source, code]}}

  - name: observations_by_name
    description: One row per row of `core_observations`, under the name `core.observations`.
