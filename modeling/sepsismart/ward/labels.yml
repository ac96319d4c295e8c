# What the board calls each feature. A concept that is not here goes by its name, with blanks.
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
  fluid_in: Fluid given
  other_input: Other fluid given
  net_balance: Fluid balance
  noted_cardiovascular: Noted vasopressor points
  age_years: Age
  hours_in_hospital_before_icu: Time in hospital before ICU
  earlier_icu_stays: Earlier ICU stays
  hours_in_icu: Time in ICU
  hours_in_hospital: Time in hospital
  hours_recorded: Time on record
  sofa: SOFA
  sofa2: SOFA-2
  sofa_respiration: SOFA lungs
  sofa_coagulation: SOFA clotting
  sofa_liver: SOFA liver
  sofa_cardiovascular: SOFA circulation
  sofa_cns: SOFA brain
  sofa_renal: SOFA kidneys
  news2: NEWS2
  qsofa: qSOFA
  sirs: SIRS criteria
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
  culture: [Culture drawn, No culture drawn]
  screen: [Screening swab taken, No screening swab taken]
  blood_culture: [Blood culture drawn, No blood culture drawn]
  culture_positive: [Positive culture, No positive culture]

# {window} is such as "24 h", or "the last hour".
statistics:
  last: "{name}"
  last_window: "{name}, latest in {window}"
  min: "{name}, lowest in {window}"
  max: "{name}, highest in {window}"
  mean: "{name}, mean of {window}"
  median: "{name}, median of {window}"
  sum: "{name} in {window}"
  sd: "{name}, variation in {window}"
  count: "{name}, times charted in {window}"
  change: "{name}, change in {window}"
  hours_since: "{name}, time since the latest"
  hours_since_first: "{name}, time since the first"
  change_previous: "{name}, change from the one before"
  change_stay: "{name}, against the stay's mean"
  share_stay: "{name}, share of hours charted"
  min_stay: "{name}, lowest of the stay"
  max_stay: "{name}, highest of the stay"
