# Shorter words than a report's, for the concepts and features that a ward has its own words for.
names:
  sbp: Systolic pressure
  dbp: Diastolic pressure
  map: Mean pressure
  resp_rate: Respiratory rate
  spo2: SpO₂
  cvp: CVP
  etco2: End-tidal CO₂
  gcs: GCS
  gcs_eye: GCS eye
  gcs_motor: GCS motor
  gcs_verbal: GCS verbal
  fio2: FiO₂
  peep: PEEP
  oxygen_device: Oxygen support
  ph: pH
  pao2: PaO₂
  paco2: PaCO₂
  sao2: SaO₂
  pf_ratio: PaO₂/FiO₂
  pf_ratio_ventilated: PaO₂/FiO₂ on a ventilator
  bun: Urea nitrogen
  bilirubin_direct: Direct bilirubin
  alt: ALT
  ast: AST
  alp: Alkaline phosphatase
  ldh: LDH
  ck_mb: CK-MB
  troponin_t: Troponin T
  troponin_i: Troponin I
  crp: CRP
  wbc: White cells
  rbc: Red cells
  rdw: RDW
  mcv: MCV
  mch: MCH
  mchc: MCHC
  bands: Band forms
  inr: INR
  pt: Prothrombin time
  ptt: PTT
  d_dimer: D-dimer
  other_output: Other output
  fluid_in: Fluid given
  other_input: Other fluid given
  net_balance: Fluid balance
  noted_cardiovascular: Noted vasopressor points
  other_po2: Venous PO₂
  other_pco2: Venous PCO₂
  shock_index: Shock index
  pulse_pressure: Pulse pressure
  earlier_icu_stays: Earlier ICU stays
  hours_recorded: Time on record
  sofa_respiration: SOFA lungs
  sofa_coagulation: SOFA clotting
  sofa_liver: SOFA liver
  sofa_cardiovascular: SOFA circulation
  sofa_cns: SOFA brain
  sofa_renal: SOFA kidneys
  sic: SIC score
  dic: DIC score
  aki_stage: Kidney injury stage
  sf_ratio: SpO₂/FiO₂
  bun_creatinine_ratio: Urea to creatinine ratio
  sofa_change_24h: Rise in SOFA in 24 h
  news2_mean_6h: NEWS2, mean of 6 h
  news2_mean_24h: NEWS2, mean of 24 h
  sirs_mean_6h: SIRS criteria, mean of 6 h
  sirs_mean_24h: SIRS criteria, mean of 24 h
  vitals_count_6h: Vital signs charted in 6 h
  vitals_count_24h: Vital signs charted in 24 h
  vitals_per_hour: Vital signs charted an hour
  labs_count_6h: Laboratory results in 6 h
  labs_count_24h: Laboratory results in 24 h
  labs_per_hour: Laboratory results an hour

# What is so or not so: the words for yes, and for no. Any other flag has its name, and "No" before it.
flags:
  is_male: [Male, Not male]
  is_elective: [Planned admission, Unplanned admission]
  is_surgical: [Surgical patient, Not a surgical patient]
  in_surgical_unit: [In a surgical unit, Not in a surgical unit]
  ventilation: [Ventilated, Not ventilated]
  gcs_untestable: [Tube prevents speech, No tube prevents speech]
  vasopressor: [On a vasopressor, Not on a vasopressor]
  other_vasopressor: [On another vasopressor, On no other vasopressor]
  rrt: [Dialysis, No dialysis]
  ecmo: [On ECMO, Not on ECMO]
  antibiotic: [Antibiotic, No antibiotic]
  steroid: [Steroid, No steroid]
  culture: [Culture drawn, No culture drawn]
  screen: [Screening swab taken, No screening swab taken]
  blood_culture: [Blood culture drawn, No blood culture drawn]
  culture_positive: [Positive culture, No positive culture]
