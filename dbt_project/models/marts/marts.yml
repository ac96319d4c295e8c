models:
  - name: stays
    description: >
      One row per ICU stay or registry patient. Nobody is excluded here.
    columns:
      - {name: source, description: "{{ doc('source') }}"}
      - {name: stay_id, description: "{{ doc('stay_id') }}"}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter."}
      - {name: patient_id, description: "{{ doc('patient_id') }}"}
      - {name: site, description: "{{ doc('site') }}"}
      - {name: period, description: "{{ doc('period') }}"}
      - {name: age_years, description: "{{ doc('age_years') }}", config: {meta: {unit: years}}}
      - {name: sex, description: "{{ doc('sex') }}"}
      - {name: care_unit, description: "The unit of admission."}
      - {name: is_timed, description: "False for a registry snapshot, which has no hourly rows."}
      - {name: stay_number, description: "1 for the encounter's first ICU stay.", config: {meta: {unit: stays}}}
      - {name: hospital_admission_minute, description: "Hospital admission; negative when before ICU admission.", config: {meta: {unit: minutes}}}
      - {name: icu_discharge_minute, description: "The end of the ICU stay.", config: {meta: {unit: minutes}}}
      - {name: hospital_discharge_minute, description: "The end of the encounter.", config: {meta: {unit: minutes}}}
      - {name: icu_hours, description: "The length of the ICU stay.", config: {meta: {unit: hours}}}
      - {name: problem, description: "Why the stay's times are unusable. Such a stay has no hours and enters no cohort."}
      - {name: stay_key, description: "{{ doc('stay_key') }}"}

  - name: retrospective
    description: >
      One row per stay: what is known only later, for audits. `feature_catalog` describes the other columns.
    columns:
      - {name: source, description: "{{ doc('source') }}"}
      - {name: stay_id, description: "{{ doc('stay_id') }}"}
      - {name: stay_key, description: "{{ doc('stay_key') }}"}
