format_version: 1
source: hou2020
adapter: registry
description: >
  Additional file 1 of Hou et al. 2020, doi:10.1186/s12967-020-02620-5: 4,559 Sepsis-3 stays from
  MIMIC-III, summarised over their first ICU day.

time_zero: {description: the end of the first ICU day}
all_septic: true

eligibility:
  # Older patients' ages all read 91.4. Without them, these are the 4,240 of Rahman et al. 2024.
  - {description: Aged 89 or under, column: age, max: 89}

columns:
  icustay_id: {role: stay_id}
  subject_id: {role: patient_id}
  age: {role: age, unit: years}
  gender: {role: sex}
  hospital_expire_flag: {role: died_hospital}
  thirtyday_expire_flag: {role: died_30d}

  race_white: {known: baseline, type: flag, description: Race recorded as white}
  race_black: {known: baseline, type: flag, description: Race recorded as black}
  race_hispanic: {known: baseline, type: flag, description: Race recorded as hispanic}
  race_other: {known: baseline, type: flag, description: Race recorded as other}
  first_service:
    known: baseline
    description: First hospital service
    levels:
      medical: [MED]
      cardiac_medical: [CMED]
      neurological: [NMED]
      oncological: [OMED]
      surgical: [SURG]
      neurosurgical: [NSURG]
      trauma: [TRAUM]
      other: [ORTHO, GU, GYN, ENT, PSURG, OBS]
    unlisted: other
  specimen:
    header: specimen_poe
    known: baseline
    is_treatment: true
    description: The culture that raised suspicion
    levels:
      blood: [BLOOD CULTURE, BLOOD CULTURE ( MYCO/F LYTIC BOTTLE)]
      urine: ["URINE,KIDNEY"]
      screen: [MRSA SCREEN, Staph aureus Screen]
      other:
        - SEROLOGY/BLOOD
        - NEOPLASTIC BLOOD
        - Blood (CMV AB)
        - Blood (EBV)
        - Blood (Malaria)
        - Blood (Toxo)
        - FLUID,OTHER
        - FLUID RECEIVED IN BLOOD CULTURE BOTTLES
        - Rapid Respiratory Viral Screen & Culture
    unlisted: other
  suspicion_lead_days:
    header: suspected_infection_time_poe_days
    known: baseline
    unit: days
    is_treatment: true
    description: Time from suspicion of infection to ICU admission
  ventilation_max: {header: vent, known: baseline, type: flag, is_treatment: true, description: Ventilated}
  rrt_max: {header: rrt, known: baseline, type: flag, is_treatment: true, description: Renal replacement}

  sofa: {known: baseline, score: sofa, unit: points, range: [0, 24], description: SOFA score}
  lods: {known: baseline, score: lods, unit: points, range: [0, 22], description: Logistic Organ Dysfunction score}
  sirs: {known: baseline, score: sirs, unit: points, range: [0, 4], description: SIRS criteria met}
  qsofa: {known: baseline, score: qsofa, unit: points, range: [0, 3], description: Quick SOFA score}
  qsofa_sbp: {header: qsofa_sysbp_score, known: baseline, type: flag, description: qSOFA point for blood pressure}
  qsofa_gcs: {header: qsofa_gcs_score, known: baseline, type: flag, description: qSOFA point for consciousness}
  qsofa_resp_rate: {header: qsofa_resprate_score, known: baseline, type: flag, description: qSOFA point for breathing}

  anion_gap_min: {header: aniongap_min, known: baseline, unit: mEq/L}
  anion_gap_max: {header: aniongap_max, known: baseline, unit: mEq/L}
  bicarbonate_min: {known: baseline, unit: mEq/L}
  bicarbonate_max: {known: baseline, unit: mEq/L}
  chloride_min: {known: baseline, unit: mEq/L}
  chloride_max: {known: baseline, unit: mEq/L}
  sodium_min: {known: baseline, unit: mEq/L}
  sodium_max: {known: baseline, unit: mEq/L}
  potassium_min: {known: baseline, unit: mEq/L}
  potassium_max: {known: baseline, unit: mEq/L}
  creatinine_min: {known: baseline, unit: mg/dL}
  creatinine_max: {known: baseline, unit: mg/dL}
  bun_min: {known: baseline, unit: mg/dL}
  bun_max: {known: baseline, unit: mg/dL}
  bun_mean: {known: baseline, unit: mg/dL}
  glucose_min: {known: baseline, unit: mg/dL}
  glucose_max: {known: baseline, unit: mg/dL}
  glucose_mean: {known: baseline, unit: mg/dL}
  lactate_min: {known: baseline, unit: mmol/L}
  lactate_max: {known: baseline, unit: mmol/L}
  lactate_mean: {known: baseline, unit: mmol/L}
  hematocrit_min: {known: baseline, unit: "%"}
  hematocrit_max: {known: baseline, unit: "%"}
  hemoglobin_min: {known: baseline, unit: g/dL}
  hemoglobin_max: {known: baseline, unit: g/dL}
  platelets_min: {header: platelet_min, known: baseline, unit: 10^9/L}
  platelets_max: {header: platelet_max, known: baseline, unit: 10^9/L}
  wbc_min: {known: baseline, unit: 10^9/L}
  wbc_max: {known: baseline, unit: 10^9/L}
  wbc_mean: {known: baseline, unit: 10^9/L}
  inr_min: {known: baseline, unit: ratio}
  inr_max: {known: baseline, unit: ratio}
  heart_rate_min: {header: heartrate_min, known: baseline, unit: beats/min}
  heart_rate_max: {header: heartrate_max, known: baseline, unit: beats/min}
  heart_rate_mean: {header: heartrate_mean, known: baseline, unit: beats/min}
  sbp_min: {header: sysbp_min, known: baseline, unit: mmHg}
  sbp_max: {header: sysbp_max, known: baseline, unit: mmHg}
  sbp_mean: {header: sysbp_mean, known: baseline, unit: mmHg}
  dbp_min: {header: diasbp_min, known: baseline, unit: mmHg}
  dbp_max: {header: diasbp_max, known: baseline, unit: mmHg}
  dbp_mean: {header: diasbp_mean, known: baseline, unit: mmHg}
  map_min: {header: meanbp_min, known: baseline, unit: mmHg}
  map_max: {header: meanbp_max, known: baseline, unit: mmHg}
  map_mean: {header: meanbp_mean, known: baseline, unit: mmHg}
  resp_rate_min: {header: resprate_min, known: baseline, unit: breaths/min}
  resp_rate_max: {header: resprate_max, known: baseline, unit: breaths/min}
  resp_rate_mean: {header: resprate_mean, known: baseline, unit: breaths/min}
  temperature_min: {header: tempc_min, known: baseline, unit: C}
  temperature_max: {header: tempc_max, known: baseline, unit: C}
  temperature_mean: {header: tempc_mean, known: baseline, unit: C}
  spo2_min: {known: baseline, unit: "%"}
  spo2_max: {known: baseline, unit: "%"}
  spo2_mean: {known: baseline, unit: "%"}
  glucose_bedside_min: {header: glucose_min1, concept: glucose, statistic: min, known: baseline, unit: mg/dL}
  glucose_bedside_max: {header: glucose_max1, concept: glucose, statistic: max, known: baseline, unit: mg/dL}
  urine_output_sum: {header: urineoutput, known: baseline, unit: mL}

  icu_los: {known: later, unit: days, description: Length of the ICU stay}
  hosp_los: {known: later, unit: days, description: Length of the hospital stay}
  culture_grew: {header: positiveculture_poe, known: later, type: flag, description: The first culture grew}
  blood_culture_grew: {header: blood_culture_positive, known: later, type: flag, description: A blood culture grew}
  # These span the whole stay: the longer it is, the more often they are filled in.
  colloid_bolus: {description: Colloid given as boluses in the stay, known: later, unit: mL, is_treatment: true}
  crystalloid_bolus: {description: Crystalloid given as boluses in the stay, known: later, unit: mL, is_treatment: true}

  # From the discharge codes, or from the whole admission.
  elixhauser_hospital: {known: later, unit: points, description: Elixhauser comorbidity score}
  metastatic_cancer: {known: later, type: flag, description: Metastatic cancer}
  diabetes: {known: later, type: flag, description: Diabetes}
  sepsis_angus: {known: later, type: flag, description: Sepsis by the Angus criteria}
  sepsis_martin: {known: later, type: flag, description: Sepsis by the Martin criteria}
  sepsis_explicit: {known: later, type: flag, description: Coded as severe sepsis or septic shock}
  severe_sepsis_explicit: {known: later, type: flag, description: Coded as severe sepsis}
  septic_shock_explicit: {known: later, type: flag, description: Coded as septic shock}
  sepsis_nqf: {known: later, type: flag, description: Sepsis by the NQF measure}
  sepsis_cdc: {known: later, type: flag, description: Sepsis by the CDC criteria}
  sepsis_cdc_simple: {known: later, type: flag, description: Sepsis by the simple CDC criteria}
