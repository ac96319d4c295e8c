# What people call things. Each pattern is matched against a whole header, in lower case and with
# _ between its words. A concept also answers to its own name and to its description.

roles:
  site: (hospital|site|cent(er|re)|institution|clinic|병원)(_(name|id|code))?
  patient_id: subject_id|person_id
  stay_id: ((icu_?)?stay|patient|pt|study|case|record|registry|participant|serial)_?(id|no|number)|id|sno|no|(등록|환자)?_?번호
  age: age(_(at|on)_.*|_(in_)?y(ea)?rs?)?|나이|연령
  sex: sex|gender|성별
  died_28d: (?=.*(28|twenty_?eight))(?=.*(mort|died|dead|death|expire|사망)).*
  died_30d: (?=.*(30|thirty))(?=.*(mort|died|dead|death|expire|사망)).*
  died_icu: (?=.*icu)(?=.*(mort|died|dead|death|expire)).*
  died_hospital: (?=.*(hosp|inpatient|원내))(?=.*(mort|died|dead|death|expire|사망)).*
  died: died|dead|death|deceased|expired|mortality|사망(_?여부)?
  follow_up_day: d_time|f(ollow)?_?up?_(days?|time)|survival_(days|time)|days_(to_death|followed)
  sepsis: sepsis|septic|sepsis_?3
  date: (?!.*(birth|dob|death|died|disch|out|end|follow|생년)).*

identifiers: (.*_)?(name|surname|initials|mrn|id|phone|address|email|dob|birth|ssn|zip|postcode|이름|성명)(_.*)?

# Beside concepts, scores, age and sex, only these are taken as known at time zero.
baseline: >-
  (.*_)?(race|ethnicity|income|edu|education|smok\w*|alcohol|bmi|diabetes|dm|dementia|cancer|malignancy|hypertension|htn|copd|ckd|chf|cirrhosis|immunosuppress\w*|comorbidit\w*|charlson|cfs|frailty|(infection_(site|source|focus))|((site|source|focus)_of_infection))(_.*)?
later: (.*_)?(day_?([2-9]|\d\d)|d[2-9]|(48|72)_?h\w*|discharge|final|last|follow\w*|outcome|peak|worst)(_.*)?

scores:
  sofa: sofa
  qsofa: qsofa
  sirs: sirs
  lods: lods
  news2: news_?2
  sapsii: saps_?(2|ii)
  saps3: saps_?(3|iii)
  apache_ii: apache_?(2|ii)

concepts:
  heart_rate: hr|hrt|pulse(_rate)?|맥박|심박수
  sbp: sys_?bp|systolic(_bp|_blood_pressure)?|bp_sys\w*
  dbp: dias_?bp|diastolic(_bp|_blood_pressure)?|bp_dia\w*
  map: mean_?bp|mbp|mean_arterial_pressure
  resp_rate: rr|resp|respirations?|호흡수
  temperature: temp_?[cf]?|bt|체온
  spo2: o2_?sat|oxygen_saturation
  gcs: gcs_total|glasgow_coma_(scale|score)
  pf_ratio: pafi|p_?f|p_f_ratio|pao2_fio2(_ratio)?
  lactate: lac|lact|lactic_acid|laktat|젖산
  sodium: na|sod
  potassium: k|pot
  chloride: cl
  bicarbonate: hco3|bicarb
  glucose: glu|gluc|blood_sugar
  bun: urea(_nitrogen)?
  creatinine: cr|s_?cr|crea|creat|krea|크레아티닌
  bilirubin: t?_?bili?|bilirubin_total
  albumin: alb|알부민
  procalcitonin: pct
  wbc: wblc|wcc|leu[ck]ocytes|white_blood_cells?(_count)?
  hemoglobin: hb|hgb
  hematocrit: hct
  platelets: plts?|platelet|thrombocytes|혈소판
  ptt: aptt
  urine_output: urine|uo

# The tables and columns of the input contract.
tables:
  encounters: .*(encounter|admission|visit|hospitali[sz]ation).*
  stays: .*(stay|icu).*
  locations: .*(location|transfer|movement|adt).*
  microbiology: .*(micro|culture).*
  observations: (?!.*(micro|culture)).*(observation|result|lab|vital|measurement|chart).*
  intervals: .*(interval|medication|drug|infusion|treatment).*
  attributes: attributes
  outcomes: outcomes?
  codes: codes

columns:
  encounter_id: (visit|admission|hadm|hospitali[sz]ation|case|encounter)_?(id|no|number)|csn
  patient_id: (patient|subject|person)_?(id|no|number)|mrn
  stay_id: (icu_?)?stay_?(id|no|number)
  site: hospital(_name)?
  admit_time: admit\w*|admission_(time|date\w*)
  discharge_time: disch\w*
  start_time: (start|admit|icu_in|icu_admi|in_?time|given)\w*|(time|transfer)_in\w*
  end_time: (end|stop|left|icu_out|icu_disch|out_?time|discharge)\w*|(time|transfer)_out\w*
  event_time: (taken|drawn|collected|measured|chart|observed|recorded)\w*|(date_?)?time(stamp)?
  known_time: (reported|resulted|result_time|store|entered|verified)\w*
  code: (test|item|analyte|parameter|measurement|lab)(_?(name|code|id))?
  name: (drug|medication)(_name)?
  specimen: (specimen|sample)_?(type|name)|spec_type_desc|culture_?site
  organism: org_name|pathogen
  value: result(_value)?|valuenum
  unit: units|uom|valueuom
  age_years: age
  sex: gender
  died_hospital: (in_)?(hospital_)?(died|death|expired?)(_in_hospital|_flag)?
  death_time: death_?time|died_at|time_of_death
  care_unit: unit|ward|first_careunit|careunit|department|location
