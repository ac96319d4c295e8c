models:
  - name: sofa_hourly
    description: >
      One row per stay and hour: the worst of the last 24 hours, by when things happened.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: hour, description: "{{ doc('hour') }}", config: {meta: {unit: hours}}}
      - {name: sofa, description: "Sequential Organ Failure Assessment, 0 to 24: the sum of the six components; an unmeasured one counts as 0.", config: {meta: {unit: points}}}
      - {name: respiration, description: "SOFA for respiration, 0 to 4, from PaO2/FiO2 and ventilation. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: coagulation, description: "SOFA for coagulation, 0 to 4, from platelets. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: liver, description: "SOFA for the liver, 0 to 4, from bilirubin. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: cardiovascular, description: "SOFA for circulation, 0 to 4, from mean pressure and vasopressors. NULL if not measured, or if normal where no infusions are recorded.", config: {meta: {unit: points}}}
      - {name: cns, description: "SOFA for consciousness, 0 to 4, from the Glasgow Coma Scale. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: renal, description: "SOFA for the kidneys, 0 to 4, from creatinine and a day's urine. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: caveat, description: "Why the score may be too low.", config: {meta: {unit: text}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: scores_hourly
    description: >
      One row per stay and hour: SOFA-2, kidney injury, coagulopathy and the vasopressors' dose, by when things happened.
      A score or a part that was not measured is NULL.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: hour, description: "{{ doc('hour') }}", config: {meta: {unit: hours}}}
      - {name: sofa2, description: "SOFA-2, 0 to 24: the sum of the six systems; an unmeasured one counts as 0.", config: {meta: {unit: points}}}
      - {name: sofa2_brain, description: "SOFA-2 for the brain, 0 to 4, from the Glasgow Coma Scale outside sedation, and drugs for delirium.", config: {meta: {unit: points}}}
      - {name: sofa2_respiration, description: "SOFA-2 for respiration, 0 to 4, from PaO2/FiO2 or SpO2/FiO2, support and ECMO.", config: {meta: {unit: points}}}
      - {name: sofa2_cardiovascular, description: "SOFA-2 for circulation, 0 to 4, from mean pressure, infusions and mechanical support.", config: {meta: {unit: points}}}
      - {name: sofa2_liver, description: "SOFA-2 for the liver, 0 to 4, from bilirubin.", config: {meta: {unit: points}}}
      - {name: sofa2_kidney, description: "SOFA-2 for the kidneys, 0 to 4, from creatinine, urine and dialysis.", config: {meta: {unit: points}}}
      - {name: sofa2_hemostasis, description: "SOFA-2 for haemostasis, 0 to 4, from platelets.", config: {meta: {unit: points}}}
      - {name: sic, description: "Score of sepsis-induced coagulopathy, 0 to 6; 4 is positive. NULL without platelets and INR.", config: {meta: {unit: points}}}
      - {name: dic, description: "The ISTH's score of overt DIC, 0 to 8; 5 is positive. NULL without platelets, D-dimer, prothrombin time and fibrinogen.", config: {meta: {unit: points}}}
      - {name: dic_at_least, description: "The ISTH's score from those of its four tests that were done.", config: {meta: {unit: points}}}
      - {name: aki_stage, description: "KDIGO stage of acute kidney injury, 0 to 3. Dialysis in the last 3 days is stage 3, chronic dialysis too.", config: {meta: {unit: stage}}}
      - {name: aki_stage_creatinine, description: "KDIGO stage of the latest creatinine.", config: {meta: {unit: stage}}}
      - {name: aki_stage_urine, description: "KDIGO stage of the urine of the last 6, 12 and 24 hours.", config: {meta: {unit: stage}}}
      - {name: norepinephrine_equivalent, description: "The vasopressors that run at the end of the hour, as one dose of norepinephrine.", config: {meta: {unit: mcg/kg/min}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: scores_first_day
    description: >
      One row per ICU stay: the worst of the first 24 hours, with laboratory results from 6 hours before.
    data_tests:
      - one_row_per: {name: scores_first_day_has_its_grain, arguments: {key: [stay_key]}}
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: sofa, description: "Sequential Organ Failure Assessment, 0 to 24: the sum of the six components; an unmeasured one counts as 0.", config: {meta: {unit: points}}}
      - {name: respiration, description: "SOFA for respiration, 0 to 4, from PaO2/FiO2 and ventilation. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: coagulation, description: "SOFA for coagulation, 0 to 4, from platelets. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: liver, description: "SOFA for the liver, 0 to 4, from bilirubin. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: cardiovascular, description: "SOFA for circulation, 0 to 4, from mean pressure and vasopressors. NULL if not measured, or if normal where no infusions are recorded.", config: {meta: {unit: points}}}
      - {name: cns, description: "SOFA for consciousness, 0 to 4, from the Glasgow Coma Scale. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: renal, description: "SOFA for the kidneys, 0 to 4, from creatinine and a day's urine. NULL if not measured.", config: {meta: {unit: points}}}
      - {name: caveat, description: "Why the score may be too low.", config: {meta: {unit: text}}}
      - {name: qsofa, description: "Quick SOFA, 0 to 3.", config: {meta: {unit: points}}}
      - {name: sirs, description: "SIRS criteria met, 0 to 4.", config: {meta: {unit: points}}}
      - {name: lods, description: "Logistic Organ Dysfunction System, 0 to 22.", config: {meta: {unit: points}}}
      - {name: sapsii, description: "Simplified Acute Physiology Score II. It reads discharge codes.", config: {meta: {unit: points}}}
      - {name: oasis, description: "Oxford Acute Severity of Illness Score.", config: {meta: {unit: points}}}
      - {name: saps3, description: "Simplified Acute Physiology Score 3. It reads discharge codes.", config: {meta: {unit: points}}}
      - {name: sofa2, description: "SOFA-2, 0 to 24: the sum of the six systems; an unmeasured one counts as 0.", config: {meta: {unit: points}}}
      - {name: sofa2_brain, description: "SOFA-2 for the brain, 0 to 4, from the Glasgow Coma Scale outside sedation, and drugs for delirium.", config: {meta: {unit: points}}}
      - {name: sofa2_respiration, description: "SOFA-2 for respiration, 0 to 4, from PaO2/FiO2 or SpO2/FiO2, support and ECMO.", config: {meta: {unit: points}}}
      - {name: sofa2_cardiovascular, description: "SOFA-2 for circulation, 0 to 4, from mean pressure, infusions and mechanical support.", config: {meta: {unit: points}}}
      - {name: sofa2_liver, description: "SOFA-2 for the liver, 0 to 4, from bilirubin.", config: {meta: {unit: points}}}
      - {name: sofa2_kidney, description: "SOFA-2 for the kidneys, 0 to 4, from creatinine, urine and dialysis.", config: {meta: {unit: points}}}
      - {name: sofa2_hemostasis, description: "SOFA-2 for haemostasis, 0 to 4, from platelets.", config: {meta: {unit: points}}}
      - {name: sic, description: "Score of sepsis-induced coagulopathy, 0 to 6; 4 is positive. NULL without platelets and INR.", config: {meta: {unit: points}}}
      - {name: dic, description: "The ISTH's score of overt DIC, 0 to 8; 5 is positive. NULL without platelets, D-dimer, prothrombin time and fibrinogen.", config: {meta: {unit: points}}}
      - {name: dic_at_least, description: "The ISTH's score from those of its four tests that were done.", config: {meta: {unit: points}}}
      - {name: gcs_untestable, description: "A tube prevented the verbal response at some time.", config: {meta: {unit: flag}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: baselines
    description: >
      One row per stay and score to compare a model with. Never features.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: score, description: "The score's name, such as `sofa` or `apache_iv`.", config: {meta: {unit: category}}}
      - {name: value, description: "The score. Higher is worse.", config: {meta: {unit: points or risk}}}
      - {name: known_minute, description: "When it became known, from ICU admission: the end of the first day, or when its source says.", config: {meta: {unit: minutes}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}
