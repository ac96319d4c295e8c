# Why the demos' most frequent unmapped items are left out: by source and table, each reason with its items.
# A MIMIC item is its id and its label. An eICU item is its code, in which * stands for any text.
mimic3:
  chartevents:
    An alarm limit, and no measurement:
      - 5815 HR Alarm [Low]
      - 8549 HR Alarm [High]
      - 5820 SpO2 Alarm [Low]
      - 8554 SpO2 Alarm [High]
      - 5819 Resp Alarm [Low]
      - 8553 Resp Alarm [High]
    No concept holds the heart's rhythm:
      [212 Heart Rhythm, 220048 Heart Rhythm, 159 Ectopy Frequency, 161 Ectopy Type, 224650 Ectopy Type 1]
    A plan of care: [550 Precautions, 1484 Risk for Falls]
    The service is read from SERVICES: [1125 Service Type]
    A flag of the charting software: [742 calprevflg]
  labevents:
    A remark on a gas, whose PEEP and tidal volume show the ventilator: [50812 Intubated, 50827 Ventilation Rate]
    The blood gas analyser's setting: [50825 Temperature]
    A test of urine: &urine_tests
      - 51464 Bilirubin
      - 51466 Blood
      - 51478 Glucose
      - 51484 Ketone
      - 51486 Leukocytes
      - 51487 Nitrite
      - 51476 Epithelial Cells
      - 51492 Protein
      - 51493 RBC
      - 51506 Urine Appearance
      - 51508 Urine Color
      - 51514 Urobilinogen
  inputevents_cv:
    An electrolyte's dose; the fluid that carries it has its own row:
      [30026 KCL, 30030 Sodium Bicarbonate, 30023 Calcium Gluconate, 30029 Potassium Phosphate]
    A row with no volume, of a fluid or of nothing named: [30032 TPN, 30140 N/A]
    A drug that no concept holds:
      - 30049 Nitroglycerine
      - 30050 Nitroprusside
      - 30110 Aggrastat
      - 30117 Esmolol
      - 30121 Nitroglycerine-k
      - 30122 Labetolol
      - 30133 Sandostatin
      - 30172 Natrecor
      - 30178 Nicardipine
  inputevents_mv: &metavision_inputs
    An electrolyte's dose; the fluid that carries it has its own row:
      [225166 Potassium Chloride, 221456 Calcium Gluconate, 222011 Magnesium Sulfate]
    An additive for dialysis, which the machine's settings show:
      [227525 Calcium Gluconate (CRRT), 227526 Citrate, 227536 KCl (CRRT)]
    An injection under the skin, and no infusion:
      [223260 Insulin - Glargine, 223262 Insulin - Humalog, 225975 Heparin Sodium (Prophylaxis)]
    A drug that no concept holds:
      - 221429 Esmolol
      - 221828 Hydralazine
      - 222042 Nicardipine
      - 222056 Nitroglycerin
      - 225837 Acyclovir
      - 225907 Famotidine (Pepcid)
      - 225910 Pantoprazole (Protonix)
      - 225970 Beneprotein
      - 225974 Metoprolol
      - 228315 Acetaminophen-IV
      - 228316 Keppra
  procedureevents_mv: &metavision_procedures
    A line or a catheter:
      - 224263 Multi Lumen
      - 224264 PICC Line
      - 224274 22 Gauge
      - 224275 20 Gauge
      - 224276 16 Gauge
      - 224277 18 Gauge
      - 225752 Arterial Line
      - 229351 Foley Catheter
    An examination, without its result:
      - 221214 CT scan
      - 221217 Ultrasound
      - 221223 EEG
      - 225400 Bronchoscopy
      - 225402 EKG
      - 225432 Transthoracic Echo
      - 225459 Chest X-Ray
    A screen, and no culture: [225966 Nasal Swab]
    An event that no concept holds: [225469 OR Received, 228129 Family updated by RN]

mimic4:
  chartevents:
    No concept holds the heart's rhythm: [220048 Heart Rhythm, 224650 Ectopy Type 1]
    It says where the temperature was taken: [224642 Temperature Site]
    Nursing care, or its plan:
      - 223792 Pain Management
      - 224073 Education Topic
      - 224080 Head of Bed
      - 224082 Turn
      - 224086 Activity Tolerance
      - 227958 Less Restrictive Measures
      - 227969 Safety Measures_U_1
      - 228868 Assistance
      - 228905 Altered Respiratory Status NCP - Interventions
      - 228924 Impaired Tissue Perfusion NCP - Expected outcomes
      - 228928 Impaired Tissue Perfusion NCP - Interventions
      - 228988 Safety Restraints NCP - Interventions
  labevents:
    A width in fL, where the concept is in percent: [52172 RDW-SD]
    The specimen's haemolysis, icterus or lipaemia: [50934 H, 50947 I, 51678 L]
    Derived from creatinine: [50920 Estimated GFR (MDRD equation)]
    A test of urine: *urine_tests
    A blood film's description:
      - 51137 Anisocytosis
      - 51233 Hypochromia
      - 51246 Macrocytes
      - 51252 Microcytes
      - 51266 Platelet Smear
      - 51267 Poikilocytosis
      - 51268 Polychromasia
  inputevents: *metavision_inputs
  procedureevents: *metavision_procedures

eicu:
  lab:
    Noted on a gas, and may be the ventilator's setting: [lab:Respiratory Rate, lab:Spontaneous Rate, lab:Vent Other]
    Derived from other rows: [lab:CPK-MB INDEX, lab:Fe/TIBC Ratio]
    A test that no concept holds:
      - lab:24 h urine protein
      - lab:Acetaminophen
      - lab:O2 Content
      - lab:Oxyhemoglobin
      - lab:Phenytoin
      - lab:salicylate
      - lab:T4
      - lab:Tacrolimus-FK506
      - lab:WBC's in *
  respiratorycharting:
    Derived from other rows: [respiratory:TV/kg IBW, respiratory:Adult Con Pt/Vent IBW in Kg]
    A lesser setting, charted beside those that show ventilation:
      - respiratory:Flow Sensitivity
      - respiratory:Peak Flow
      - respiratory:Pressure to Trigger PS
    The humidifier's temperature, and not the patient's: [respiratory:Humidifier Temp]
    A part of the breathing rate: [respiratory:NIV Pt/Vent Spont_Rate]
    Care, or a finding that no concept holds:
      - respiratory:Breath Sounds
      - respiratory:ET Tube Repositioned
      - respiratory:Head of Bed Elevation
      - respiratory:Lung Sound Location*
      - respiratory:Respiratory Phase
      - respiratory:Skin Integrity
      - respiratory:Sputum Amount
  physicalexam:
    An extreme since the last note, which has no time: [exam:* Lowest, exam:* Highest]
    A total of the flowsheet's cells: [exam:*/Intake Total, exam:*/Output Total]
    The admission weight, repeated in every note: [exam:*/Weight (kg)/Admission]
    It says only that the examination was made: [exam:*/Performed - Structured, exam:Neurologic/GCS/Score/scored]
  careplangeneral:
    A patient with no tube can be ventilated by mask: [plan:Airway|Not intubated/normal airway]
    A plan that no concept holds:
      - plan:Activity|*
      - plan:Acuity|*
      - plan:Analgesia|*
      - plan:DVT Prophylaxis|*
      - plan:Route-Status|*
      - plan:Sedation|*
      - plan:Stress Ulcer Prophylaxis|*
  treatment:
    A plan with no volume: ["*|normal saline administration"]
    An examination, and no treatment: ["*|head CT scan"]
    No antibiotic, steroid or vasopressor:
      - "*|analgesics*"
      - "*|aspirin"
      - "*|bronchodilator"
      - "*|insulin*"
      - "*|ondansetron"
      - "*|pantoprazole"
    Care that no concept holds: ["*|chest x-ray", "*|compression stockings", "*|consultations|*", "*|foley catheter"]
