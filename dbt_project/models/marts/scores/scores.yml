models:
  - name: sofa_hourly
    description: >
      One row per stay and hour: the worst of the last 24 hours, by when things happened.
    columns:
      - {name: source, description: "{{ doc('source') }}"}
      - {name: stay_id, description: "{{ doc('stay_id') }}"}
      - {name: hour, description: "{{ doc('hour') }}", config: {meta: {unit: hours}}}
      - {name: sofa, description: "The sum of the six components; an unmeasured one counts as 0.", config: {meta: {unit: points}}}
      - {name: respiration, description: "From PaO2/FiO2 and ventilation. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: coagulation, description: "From platelets. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: liver, description: "From bilirubin. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: cardiovascular, description: "From mean pressure and vasopressors. NULL if not measured, or if normal where no infusions are recorded.", config: {meta: {unit: points}}}
      - {name: cns, description: "From the Glasgow Coma Scale. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: renal, description: "From creatinine and a day's urine. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: caveat, description: "Why the score may be too low."}
      - {name: stay_key, description: "{{ doc('stay_key') }}"}

  - name: scores_first_day
    description: >
      One row per ICU stay: the worst of the first 24 hours, with laboratory results from 6 hours before.
    data_tests:
      - one_row_per: {name: scores_first_day_has_its_grain, arguments: {key: [stay_key]}}
    columns:
      - {name: source, description: "{{ doc('source') }}"}
      - {name: stay_id, description: "{{ doc('stay_id') }}"}
      - {name: sofa, description: "The sum of the six components; an unmeasured one counts as 0.", config: {meta: {unit: points}}}
      - {name: respiration, description: "From PaO2/FiO2 and ventilation. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: coagulation, description: "From platelets. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: liver, description: "From bilirubin. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: cardiovascular, description: "From mean pressure and vasopressors. NULL if not measured, or if normal where no infusions are recorded.", config: {meta: {unit: points}}}
      - {name: cns, description: "From the Glasgow Coma Scale. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: renal, description: "From creatinine and a day's urine. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: caveat, description: "Why the score may be too low."}
      - {name: qsofa, description: "Quick SOFA, 0 to 3.", config: {meta: {unit: points}}}
      - {name: sirs, description: "SIRS criteria met, 0 to 4.", config: {meta: {unit: points}}}
      - {name: lods, description: "Logistic Organ Dysfunction System, 0 to 22.", config: {meta: {unit: points}}}
      - {name: sapsii, description: "Simplified Acute Physiology Score II. It reads discharge codes.", config: {meta: {unit: points}}}
      - {name: oasis, description: "Oxford Acute Severity of Illness Score.", config: {meta: {unit: points}}}
      - {name: saps3, description: "Simplified Acute Physiology Score 3. It reads discharge codes.", config: {meta: {unit: points}}}
      - {name: gcs_untestable, description: "A tube prevented the verbal response at some time."}
      - {name: stay_key, description: "{{ doc('stay_key') }}"}

  - name: baselines
    description: >
      One row per stay and score to compare a model with. Never features.
    columns:
      - {name: source, description: "{{ doc('source') }}"}
      - {name: stay_id, description: "{{ doc('stay_id') }}"}
      - {name: score, description: "Its name, such as `sofa` or `apache_iv`."}
      - {name: value, description: "Higher is worse.", config: {meta: {unit: points or risk}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}"}
