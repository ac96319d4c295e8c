models:
  - name: label_aki
    description: >
      One row per stay: its acute kidney injury (AKI) by KDIGO, as things happened. Times count from ICU admission.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The hospital admission.", config: {meta: {unit: id}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: stage, description: "The highest KDIGO stage of the stay, 0 to 3. Dialysis is stage 3. NULL if it cannot be told, or in end-stage renal disease.", config: {meta: {unit: stage}}}
      - {name: reason, description: "Which criteria were met, or why the stage cannot be told.", config: {meta: {unit: text}}}
      - {name: onset_minute, description: "When the first criterion was met. It is negative for an injury that held on admission.", config: {meta: {unit: minutes}}}
      - {name: stage_creatinine, description: "The highest stage by creatinine. NULL without two values within 7 days.", config: {meta: {unit: stage}}}
      - {name: stage_urine, description: "The highest stage by urine. NULL without a weight and 6 hours of charted urine.", config: {meta: {unit: stage}}}
      - {name: creatinine, description: "The first creatinine of the highest stage.", config: {meta: {unit: mg/dL}}}
      - {name: baseline_creatinine, description: "The lowest creatinine of the 7 days up to that one.", config: {meta: {unit: mg/dL}}}
      - {name: lowest_urine_flow, description: "The lowest flow of urine over 6 hours.", config: {meta: {unit: mL/kg/h}}}
      - {name: creatinine_minute, description: "The draw of the first creatinine that showed an injury.", config: {meta: {unit: minutes}}}
      - {name: urine_minute, description: "The entry of urine that first completed a period of low flow.", config: {meta: {unit: minutes}}}
      - {name: dialysis_minute, description: "The first dialysis of the stay; 0 if it had begun in the 3 days before.", config: {meta: {unit: minutes}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: label_coagulopathy
    description: >
      One row per stay: sepsis-induced coagulopathy (SIC) and overt disseminated intravascular coagulation (DIC), as
      things happened. Both are scored whether or not the patient is septic.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The hospital admission.", config: {meta: {unit: id}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: has_sic, description: "The SIC score reached 4. NULL unless platelets and INR were both measured.", config: {meta: {unit: flag}}}
      - {name: sic, description: "The highest SIC score, 0 to 6.", config: {meta: {unit: points}}}
      - {name: sic_onset_minute, description: "The end of the first hour with SIC.", config: {meta: {unit: minutes}}}
      - {name: has_overt_dic, description: "The ISTH's score reached 5. NULL where a test that was not done could have brought it there.", config: {meta: {unit: flag}}}
      - {name: dic, description: "The highest ISTH score, 0 to 8, of the hours with all four tests: platelets, D-dimer, prothrombin time and fibrinogen.", config: {meta: {unit: points}}}
      - {name: dic_at_least, description: "The highest ISTH score from the tests that were done.", config: {meta: {unit: points}}}
      - {name: dic_onset_minute, description: "The draw that brought the ISTH's score to 5; 0 if it was 5 on admission.", config: {meta: {unit: minutes}}}
      - {name: reason, description: "Why either cannot be told.", config: {meta: {unit: text}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}

  - name: label_outcomes
    description: >
      One row per stay: days free of organ support and of the ICU at day 28, readmission, and the highest dose of
      vasopressors. Days count from ICU admission.
    columns:
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: encounter_id, description: "The hospital admission.", config: {meta: {unit: id}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: ventilator_free_days, description: "28 less `ventilator_days`, or 0 for a death by day 28.", config: {meta: {unit: days}}}
      - {name: ventilator_days, description: "From the first invasive ventilation of the 28 days to the last.", config: {meta: {unit: days}}}
      - {name: vasopressor_free_days, description: "28 less `vasopressor_days`, or 0 for a death by day 28.", config: {meta: {unit: days}}}
      - {name: vasopressor_days, description: "From the first vasopressor of the 28 days to the last.", config: {meta: {unit: days}}}
      - {name: dialysis_free_days, description: "28 less `dialysis_days`, or 0 for a death by day 28.", config: {meta: {unit: days}}}
      - {name: dialysis_days, description: "From the first renal replacement therapy of the 28 days to the last.", config: {meta: {unit: days}}}
      - {name: icu_free_days, description: "28 less `icu_days`, or 0 for a death by day 28.", config: {meta: {unit: days}}}
      - {name: icu_days, description: "The time in any ICU during the 28 days.", config: {meta: {unit: days}}}
      - {name: free_days_reason, description: "Why a number of free days is NULL.", config: {meta: {unit: text}}}
      - {name: returned_to_icu, description: "The patient came back to an ICU in the same admission. NULL after a death in the ICU, and while the admission is open.", config: {meta: {unit: flag}}}
      - {name: hours_to_icu_return, description: "The time outside the ICU before that return.", config: {meta: {unit: hours}}}
      - {name: readmitted_30d, description: "Readmission to the hospital within 30 days of discharge.", config: {meta: {unit: flag}}}
      - {name: days_to_readmission, description: "From discharge to the next admission that the source holds.", config: {meta: {unit: days}}}
      - {name: readmission_reason, description: "Why `readmitted_30d` is NULL.", config: {meta: {unit: text}}}
      - {name: norepinephrine_equivalent_max, description: "The highest norepinephrine-equivalent dose of vasopressors in the stay. NULL if every dose is unknown, or infusions are not recorded.", config: {meta: {unit: mcg/kg/min}}}
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}
