models:
  - name: mortality_points
    description: One row per cohort and stay whose death is predicted, whether or not its outcome is known.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: cohort, description: "`sepsis`, or `coded` for the cohort of discharge codes.", config: {meta: {unit: category}}}
      - {name: hour, description: "The hour of the prediction: 24, or 0 in a registry.", config: {meta: {unit: hours}}}
      - {name: has_discharge_rule, description: "Whether its registry has a rule for the outcome of those discharged early.", config: {meta: {unit: flag}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: train_mortality_30d
    description: >
      One row per member of the sepsis cohort at hour 24, or of a registry at time zero. The label is death within 30 days.
    columns: &mortality
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: patient_id, description: "{{ doc('patient_id') }}", config: {meta: {unit: id}}}
      - {name: site, description: "{{ doc('site') }}", config: {meta: {unit: category}}}
      - {name: period, description: "{{ doc('period') }}", config: {meta: {unit: category}}}
      - {name: hour, description: "{{ doc('hour') }}", config: {meta: {unit: hours}}}
      - {name: fold, description: "{{ doc('fold') }}", config: {meta: {unit: ordinal}}}
      - {name: label, description: "1 if the patient died.", config: {meta: {unit: flag}}}

  - name: train_mortality_28d
    description: >
      One row per member of the sepsis cohort at hour 24, or of a registry at time zero. The label is death within 28 days.
    columns: *mortality

  - name: train_mortality_hospital
    description: >
      One row per member of the sepsis cohort at hour 24, or of a registry at time zero. The label is death in hospital.
    columns: *mortality

  - name: train_mortality_coded_hospital
    description: >
      One row per member of `cohort_sepsis_coded` at hour 24. Retrospective. The label is death in hospital.
    columns: *mortality

  - name: train_mortality_coded_icu
    description: >
      One row per member of `cohort_sepsis_coded` at hour 24. Retrospective. The label is death in the ICU.
    columns: *mortality

  - name: train_onset
    description: >
      One row per hour at risk, until onset, death or discharge. `feature_catalog` describes the other columns.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: patient_id, description: "{{ doc('patient_id') }}", config: {meta: {unit: id}}}
      - {name: site, description: "{{ doc('site') }}", config: {meta: {unit: category}}}
      - {name: period, description: "{{ doc('period') }}", config: {meta: {unit: category}}}
      - {name: hour, description: "{{ doc('hour') }}", config: {meta: {unit: hours}}}
      - {name: fold, description: "{{ doc('fold') }}", config: {meta: {unit: ordinal}}}
      - {name: label, description: "1 if onset falls in the next 5 hours, or the source's own label of the hour.", config: {meta: {unit: flag}}}
      - {name: label_1h, description: "1 if onset falls in (hour, hour + 1].", config: {meta: {unit: flag}}}
      - {name: label_2h, description: "1 if onset falls in (hour, hour + 2].", config: {meta: {unit: flag}}}
      - {name: label_3h, description: "1 if onset falls in (hour, hour + 3].", config: {meta: {unit: flag}}}
      - {name: label_4h, description: "1 if onset falls in (hour, hour + 4].", config: {meta: {unit: flag}}}
      - {name: label_5h, description: "1 if onset falls in (hour, hour + 5].", config: {meta: {unit: flag}}}
      - {name: onset_minute, description: "{{ doc('onset_minute') }}", config: {meta: {unit: minutes}}}
      - {name: suspicion_minute, description: "{{ doc('suspicion_minute') }}", config: {meta: {unit: minutes}}}

  - name: train_later_sepsis
    description: >
      One row per stay that is at risk at hour `landmark_hour` (6). `feature_catalog` describes the other columns.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: patient_id, description: "{{ doc('patient_id') }}", config: {meta: {unit: id}}}
      - {name: site, description: "{{ doc('site') }}", config: {meta: {unit: category}}}
      - {name: period, description: "{{ doc('period') }}", config: {meta: {unit: category}}}
      - {name: hour, description: "{{ doc('hour') }}", config: {meta: {unit: hours}}}
      - {name: fold, description: "{{ doc('fold') }}", config: {meta: {unit: ordinal}}}
      - {name: label, description: "1 if the stay has an onset after this hour.", config: {meta: {unit: flag}}}
      - {name: onset_minute, description: "{{ doc('onset_minute') }}", config: {meta: {unit: minutes}}}
      - {name: suspicion_minute, description: "{{ doc('suspicion_minute') }}", config: {meta: {unit: minutes}}}
