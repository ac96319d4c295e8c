format_version: 1
source: support2
adapter: registry
description: >
  SUPPORT (Knaus et al. 1995), courtesy of Vanderbilt Biostatistics: 9,105 seriously ill adults, of
  whom 3,515 had acute respiratory or multiple organ failure with sepsis.

# The physiology is from study day 3, so the days of survival count from then too.
time_zero: {description: study day 3, day: 3}

eligibility:
  - {description: In the sepsis group, column: sepsis_group, is: "yes"}

columns:
  sno: {role: stay_id}
  age: {role: age, unit: years}
  sex: {role: sex}
  sepsis_group:
    header: dzgroup
    role: sepsis
    levels:
      "yes": [ARF/MOSF w/Sepsis]
      "no": [CHF, COPD, Cirrhosis, Colon Cancer, Coma, Lung Cancer, MOSF w/Malig]
  death: {role: died}
  follow_up_day: {header: d.time, role: follow_up_day}
  hospdead: {role: died_hospital}

  race: {known: baseline, levels: [white, black, hispanic, asian, other], description: Race}
  income:
    known: baseline
    description: Income
    levels: {under_11k: [under $11k], 11k_to_25k: [$11-$25k], 25k_to_50k: [$25-$50k], over_50k: [">$50k"]}
  education_years: {header: edu, known: baseline, unit: years, description: Education}
  hospital_day: {header: hday, known: baseline, unit: days, description: Day in hospital at study entry}
  comorbidity_count: {header: num.co, known: baseline, unit: count, description: Comorbidities}
  diabetes: {known: baseline, type: flag, description: Diabetes}
  dementia: {known: baseline, type: flag, description: Dementia}
  cancer: {header: ca, known: baseline, levels: {none: ["no"], local: ["yes"], metastatic: []}, description: Cancer}
  coma_score: {header: scoma, known: baseline, unit: points, range: [0, 100], description: SUPPORT coma score}
  adl_patient: {header: adlp, known: baseline, unit: points, description: Dependence in daily living by the patient}
  adl_surrogate: {header: adls, known: baseline, unit: points, description: Dependence in daily living by a surrogate}
  adl_calibrated: {header: adlsc, known: baseline, unit: points, description: Dependence in daily living as imputed}

  map: {header: meanbp, known: baseline, unit: mmHg}
  heart_rate: {header: hrt, known: baseline, unit: beats/min}
  resp_rate: {header: resp, known: baseline, unit: breaths/min}
  temperature: {header: temp, known: baseline, unit: C}
  pf_ratio: {header: pafi, known: baseline, unit: mmHg}
  ph: {known: baseline, unit: pH}
  wbc: {header: wblc, known: baseline, unit: 10^9/L}
  albumin: {header: alb, known: baseline, unit: g/dL}
  bilirubin: {header: bili, known: baseline, unit: mg/dL}
  creatinine: {header: crea, known: baseline, unit: mg/dL}
  sodium: {header: sod, known: baseline, unit: mEq/L}
  glucose: {known: baseline, unit: mg/dL}
  bun: {known: baseline, unit: mg/dL}
  urine_output_sum: {header: urine, known: baseline, unit: mL}

  # Others' predictions: comparators, never features.
  aps: {score: aps}
  sps: {score: sps}
  surv2m: {score: support_risk_2m, score_is_survival: true}
  surv6m: {score: support_risk_6m, score_is_survival: true}
  prg2m: {score: physician_risk_2m, score_is_survival: true}
  prg6m: {score: physician_risk_6m, score_is_survival: true}

  study_los: {header: slos, known: later, unit: days, description: Days from study entry to discharge}
  charges: {known: later, unit: USD, description: Hospital charges}
  total_cost: {header: totcst, known: later, unit: USD, description: Cost by the ratio of costs to charges}
  total_micro_cost: {header: totmcst, known: later, unit: USD, description: Itemised cost}
  mean_tiss: {header: avtisst, known: later, unit: points, description: Mean TISS over days 3 to 25}
  dnr:
    known: later
    description: Do-not-resuscitate order
    levels: {none: [no dnr], before_entry: [dnr before sadm], after_entry: [dnr after sadm]}
  dnr_day: {header: dnrday, known: later, unit: days, description: Day of the do-not-resuscitate order}
  disability:
    header: sfdm2
    known: later
    description: Disability at two months
    levels:
      none: [no(M2 and SIP pres)]
      dependent: [adl>=4 (>=5 if sur)]
      sickness_impact: [SIP>=30]
      coma_or_intubated: [Coma or Intub]
      not_followed: [<2 mo. follow-up]
