models:
  - name: stays
    description: >
      One row per ICU stay or registry patient. Nobody is excluded here.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: encounter_id, description: "The publisher's own id of the hospital encounter.", config: {meta: {unit: id}}}
      - {name: patient_id, description: "{{ doc('patient_id') }}", config: {meta: {unit: id}}}
      - {name: site, description: "{{ doc('site') }}", config: {meta: {unit: category}}}
      - {name: period, description: "{{ doc('period') }}", config: {meta: {unit: category}}}
      - {name: age_years, description: "{{ doc('age_years') }}", config: {meta: {unit: years}}}
      - {name: sex, description: "{{ doc('sex') }}", config: {meta: {unit: category}}}
      - {name: care_unit, description: "The unit of admission.", config: {meta: {unit: category}}}
      - {name: setting, description: "`icu`, or `step_down` for a stay that enters no ICU cohort. NULL for a registry patient.", config: {meta: {unit: category}}}
      - {name: is_timed, description: "False for a registry snapshot, which has no hourly rows.", config: {meta: {unit: flag}}}
      - {name: stay_number, description: "1 for the encounter's first ICU stay. NULL for a step-down stay.", config: {meta: {unit: ordinal}}}
      - {name: hospital_admission_minute, description: "Hospital admission; negative when before ICU admission.", config: {meta: {unit: minutes}}}
      - {name: icu_discharge_minute, description: "The end of the ICU stay.", config: {meta: {unit: minutes}}}
      - {name: hospital_discharge_minute, description: "The end of the encounter.", config: {meta: {unit: minutes}}}
      - {name: icu_hours, description: "The length of the ICU stay.", config: {meta: {unit: hours}}}
      - {name: admitted_at, description: "The start of the stay, on the hospital's own clock. NULL where the source has no calendar. MIMIC's dates are shifted.", config: {meta: {unit: timestamp}}}
      - {name: problem, description: "Why the stay's times are unusable. Such a stay has no hours and enters no cohort.", config: {meta: {unit: text}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: retrospective
    description: >
      One row per stay: what is known only later, for audits. `feature_catalog` describes the other columns.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}
