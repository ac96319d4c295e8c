"""eICU's names for things. As for MIMIC-III, they are kept apart from the dbt seeds on purpose."""

LABS = {
    "ph": ("pH", None),
    "pao2": ("paO2", "mm Hg"),
    "paco2": ("paCO2", "mm Hg"),
    "lactate": ("lactate", "mmol/L"),
    "sodium": ("sodium", "mmol/L"),
    "potassium": ("potassium", "mmol/L"),
    "chloride": ("chloride", "mmol/L"),
    "bicarbonate": ("bicarbonate", "mmol/L"),
    "anion_gap": ("anion gap", None),
    "glucose": ("glucose", "mg/dL"),
    "bun": ("BUN", "mg/dL"),
    "creatinine": ("creatinine", "mg/dL"),
    "calcium": ("calcium", "mg/dL"),
    "magnesium": ("magnesium", "mg/dL"),
    "bilirubin": ("total bilirubin", "mg/dL"),
    "albumin": ("albumin", "g/dL"),
    "alt": ("ALT (SGPT)", "Units/L"),
    "ast": ("AST (SGOT)", "Units/L"),
    "crp": ("CRP", "mg/dL"),
    "wbc": ("WBC x 1000", "K/mcL"),
    "hemoglobin": ("Hgb", "g/dL"),
    "hematocrit": ("Hct", "%"),
    "platelets": ("platelets x 1000", "K/mcL"),
    "rdw": ("RDW", "%"),
    "inr": ("PT - INR", "ratio"),
    "ptt": ("PTT", "sec"),
}
MONITOR = {"heart_rate": "heartrate", "resp_rate": "respiration", "spo2": "sao2"}
ARTERIAL_LINE = {"sbp": "systemicsystolic", "dbp": "systemicdiastolic", "map": "systemicmean"}
CUFF = {"sbp": "noninvasivesystolic", "dbp": "noninvasivediastolic", "map": "noninvasivemean"}
NURSE_CHART = {
    "temperature": ("Vital Signs", "Temperature", "Temperature (C)"),
    "gcs": ("Scores", "Glasgow coma score", "GCS Total"),
    "gcs_eye": ("Scores", "Glasgow coma score", "Eyes"),
    "gcs_verbal": ("Scores", "Glasgow coma score", "Verbal"),
    "gcs_motor": ("Scores", "Glasgow coma score", "Motor"),
}
VENTILATOR = {"fio2": "FiO2", "peep": "PEEP", "tidal_volume": "Tidal Volume (set)"}
DRUGS = {
    "vancomycin": ("VANCOMYCIN HCL 1000 MG IV SOLR", 4042),
    "piperacillin": ("PIPERACILLIN SOD-TAZOBACTAM SO 3-0.375 G IV SOLR", 8738),
    "cefazolin": ("ceFAZolin", None),
    "hydrocortisone": ("hydrocortisone", None),
    "pantoprazole": ("PANTOPRAZOLE SODIUM 40 MG IV SOLR", 22008),
    "eye_drops": ("ERYTHROMYCIN 5 MG/GM OP OINT", None),
}
SPECIMENS = {"blood": "Blood, Venipuncture", "urine": "Urine, Catheter Specimen"}
ORGANISMS = {"e_coli": "Escherichia coli", "s_aureus": "Staphylococcus aureus"}
TREATMENTS = {
    "ventilation": "pulmonary|ventilation and oxygenation|mechanical ventilation",
    "rrt": "renal|dialysis|C V V H D",
}
DIAGNOSES = {
    "hypertension": "cardiovascular|vascular disorders|hypertension",
    "diabetes": "endocrine|glucose metabolism|diabetes mellitus",
    "heart_failure": "cardiovascular|ventricular disorders|congestive heart failure",
    "copd": "pulmonary|disorders of the airways|COPD",
    "kidney_disease": "renal|disorder of kidney|chronic kidney disease",
    "cancer": "oncology|chest tumors|metastatic lung CA",
    "cirrhosis": "gastrointestinal|hepatic disease|hepatic dysfunction|with cirrhosis",
    "sepsis": "cardiovascular|shock / hypotension|sepsis|severe",
    "septic_shock": "cardiovascular|shock / hypotension|septic shock",
    "pneumonia": "pulmonary|pulmonary infections|pneumonia",
    "chest_pain": "cardiovascular|chest pain / ASHD|chest pain",
}
HISTORY_ROOT = "notes/Progress Notes/Past History/Organ Systems/"
HISTORY = {
    "hypertension": (
        "Cardiovascular (R)/Hypertension Requiring Treatment/hypertension requiring treatment"
    ),
    "diabetes": "Endocrine (R)/Non-Insulin Dependent Diabetes/medication dependent",
    "heart_failure": "Cardiovascular (R)/Congestive Heart Failure/CHF",
    "copd": "Pulmonary/COPD/COPD  - moderate",
    "kidney_disease": "Renal  (R)/Renal Insufficiency/renal insufficiency - creatinine 1-2",
    "cancer": "Hematology/Oncology (R)/Cancer/Metastases/lung",
    "cirrhosis": "Gastrointestinal (R)/Cirrhosis/clinical diagnosis",
}
FLOWSHEET_ROOT = "flowsheet|Flowsheet Cell Labels|I&O|"
