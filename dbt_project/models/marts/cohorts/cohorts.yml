models:
  - name: cohort_sepsis3
    description: >
      One row per adult ICU stay that meets `cohort_definition`, by default `sepsis3`.
    columns: &members
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: patient_id, description: "{{ doc('patient_id') }}", config: {meta: {unit: id}}}
      - {name: site, description: "{{ doc('site') }}", config: {meta: {unit: category}}}
      - {name: age_years, description: "{{ doc('age_years') }}", config: {meta: {unit: years}}}
      - {name: sex, description: "{{ doc('sex') }}", config: {meta: {unit: category}}}
      - {name: definition, description: "{{ doc('definition') }}", config: {meta: {unit: category}}}
      - {name: is_septic, description: "{{ doc('is_septic') }}", config: {meta: {unit: flag}}}
      - {name: suspicion_minute, description: "{{ doc('suspicion_minute') }}", config: {meta: {unit: minutes}}}
      - {name: onset_minute, description: "{{ doc('onset_minute') }}", config: {meta: {unit: minutes}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: cohort_sepsis_coded
    description: >
      One row per adult ICU stay with a diagnosis code of sepsis. Retrospective.
    columns: *members

  - name: cohort_at_risk
    description: >
      One row per adult ICU stay of at least 6 hours, with a label that can be told and no onset before hour 6.
    columns: *members

  - name: cohort_attrition
    description: >
      One row per cohort, source and step of selection.
    data_tests:
      - one_row_per: {name: cohort_attrition_has_its_grain, arguments: {key: [cohort, source, step]}}
    columns:
      - {name: cohort, description: "The name of the cohort's table.", config: {meta: {unit: category}}}
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: step, description: "The order of the step; 0 is everyone.", config: {meta: {unit: ordinal}}}
      - {name: description, description: "Who the step keeps.", config: {meta: {unit: text}}}
      - {name: excluded, description: "How many fail this step, having passed the earlier ones.", config: {meta: {unit: stays}}}
      - {name: remaining, description: "How many are left after it.", config: {meta: {unit: stays}}}
