# What people call each concept, beside its own name, its description, the patterns of guesses.yml and the labels of its
# bundled codes. Model-labelled.
names:
  heart_rate: [heart frequency, pulse frequency]
  sbp: [systolic pressure, abp systolic, nibp systolic, nbp sys, art sys]
  dbp: [diastolic pressure, abp diastolic, nibp diastolic, nbp dia, art dia]
  map: [mean pressure, abp mean, nibp mean, nbp mean, art mean]
  resp_rate: [breathing rate, breathing frequency, respiratory frequency, respiration rate]
  temperature: [temp core, temp rectal, temp bladder, temp oral, temp ear, temp axillary, temp esophagus]
  spo2: [pulse oximetry, peripheral oxygen saturation, saturation monitor]
  sao2: [o2 saturation arterial, so2 arterial]
  etco2: [end tidal co2]
  fio2: [o2 concentration, oxygen concentration, inspired oxygen]
  oxygen_flow: [o2 flow, o2 l min]
  tidal_volume: [vt, vte, expiratory tidal volume, inspiratory tidal volume]
  pao2: [po2]
  paco2: [pco2]
  other_po2: [po2 venous]
  other_pco2: [pco2 venous]
  base_excess: [be]
  bicarbonate: [actual bicarbonate, hco3]
  ionized_calcium: [ionised calcium, ca ion, ica, free calcium]
  calcium: [ca]
  magnesium: [mg]
  phosphate: [phos, phosphorus, po4]
  sodium: [natrium]
  potassium: [kalium]
  bilirubin_direct: [conjugated bilirubin, dbil]
  alt: [alat, sgpt, gpt]
  ast: [asat, sgot, got]
  alp: [alk phos, alkphos]
  ggt: [gamma gt]
  ldh: [ld]
  creatine_kinase: [ck, cpk]
  troponin_t: [tnt, hs troponin t]
  troponin_i: [tni, hs troponin i]
  hemoglobin: [haemoglobin]
  hematocrit: [ht, pcv]
  rbc: [erythrocytes, red blood cells]
  neutrophils: [neut, polys, segs]
  neutrophil_count: [neutrophils, anc]
  lymphocyte_count: [lymphocytes]
  monocyte_count: [monocytes]
  eosinophil_count: [eosinophils]
  basophil_count: [basophils]
  inr: [pt inr, prothrombin time inr]
  ptt: [activated partial thromboplastin time]
  carboxyhemoglobin: [cohb]
  methemoglobin: [methb]
  hba1c: [a1c]
  nt_probnp: [nt pro bnp]
  free_t4: [ft4]
  plateau_pressure: [pplat]
  peak_pressure: [ppeak, pip]
  mean_airway_pressure: [pmean]
  wedge_pressure: [pcwp, paop]

# These words add nothing to a name.
fillers: >-
  in of by or the a and serum plasma blood whole level value result test measured measurement count automated mass moles
  volume enzymatic activity entitic lab poc bedside calculated calc absolute percent manual left right daily admit admission
  celsius fahrenheit scale score

# A name with one of these is of something else than the patient's blood or body.
others: >-
  alarm alarms limit goal target threshold site source method type location position corrected ratio index change delta
  csf cerebrospinal cerebral liquor pleural pleura ascites peritoneal pericardial synovial joint fluid drain dialysate
  stool feces faeces sputum bile marrow skin antibody antibodies antigen clearance ideal predicted apache dose
