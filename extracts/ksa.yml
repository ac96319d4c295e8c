format_version: 1
source: ksa
adapter: registry
description: >
  A KSA-style sepsis registry. The Korean Sepsis Alliance publishes no schema, so this follows the
  variables of Lee et al. 2024, doi:10.1038/s41598-024-64463-0.

time_zero: {description: the diagnosis of sepsis}
all_septic: true

eligibility:
  - {description: Aged 19 or over, column: age, min: 19}
  - {description: No COVID-19, column: covid19, is_not: "yes"}

# Nobody is followed after discharge. Leaving alive within 28 days counts as survival only after
# more than this many days of antibiotics, and with no life-sustaining treatment.
early_discharge: {survived_after_antibiotic_days: 7}

columns:
  patient_id: {role: stay_id}
  hospital: {role: site}
  sepsis_date: {role: date}
  age: {role: age, unit: years, range: [0, 120]}
  sex: {role: sex}
  covid19: {type: flag}

  onset_setting:
    known: baseline
    description: Where sepsis began
    levels: {community: [community-acquired], hospital: [hospital-acquired, nosocomial]}
  infection_site:
    known: baseline
    description: Site of infection
    levels:
      respiratory: [pulmonary, lung, pneumonia]
      abdominal: [intra-abdominal, abdomen]
      urinary: [urinary tract, uti]
      skin_soft_tissue: [skin, soft tissue, skin/soft tissue, skin and soft tissue]
      catheter: [catheter-related]
      neurologic: [neurological, cns]
      other: [unknown, unclear, others, bloodstream]
    unlisted: other
  cfs: {known: baseline, unit: points, range: [1, 9], description: Clinical Frailty Scale}
  malignancy: {known: baseline, type: flag, description: Current solid or haematological cancer}
  charlson: {known: baseline, unit: points, range: [0, 37], description: Charlson comorbidity index}
  sofa: {known: baseline, score: sofa, unit: points, range: [0, 24], description: SOFA score}
  ventilator: {known: baseline, type: flag, is_treatment: true, description: Needs a ventilator}
  crrt: {known: baseline, type: flag, is_treatment: true, description: Needs continuous renal replacement}

  temperature: {header: temperature_c, known: baseline, unit: C}
  heart_rate: {known: baseline, unit: beats/min}
  resp_rate: {known: baseline, unit: breaths/min}
  sbp: {known: baseline, unit: mmHg}
  albumin: {header: albumin_g_dl, known: baseline, unit: g/dL}
  inr: {known: baseline, unit: ratio}
  crp: {header: crp_mg_dl, known: baseline, unit: mg/dL}
  lactate: {header: lactate_mmol_l, known: baseline, unit: mmol/L}

  # Scored on ICU admission, which follows time zero: a comparator, not a feature.
  saps3: {score: saps3, unit: points, range: [0, 217]}
  icu_admission: {known: later, type: flag, is_treatment: true, description: Admitted to an ICU}
  steroids: {known: later, type: flag, is_treatment: true, description: Given corticosteroids}

  died: {role: died_hospital}
  discharge_day:
    {role: discharge_day, known: later, unit: days, range: [0, 3650], description: Day of discharge or death}
  antibiotic_days:
    {role: antibiotic_days, known: later, unit: days, range: [0, 3650], description: Days of antibiotics}
  life_sustaining_treatment:
    {role: life_sustaining_treatment, known: later, description: Needed life-sustaining treatment}
