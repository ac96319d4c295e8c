models:
  - name: comorbidities
    description: >
      One row per stay, from the encounter's discharge codes and the patient's stated history, so known only
      after the stay. Everything is NULL for a stay with neither.
    columns:
      - name: stay_key
        description: Joins the marts of one build. It changes between builds.
        data_tests: [unique]
      - {name: source, description: The source's name.}
      - {name: stay_id, description: The publisher's id of the stay.}
      - name: elixhauser_van_walraven
        description: Elixhauser's conditions under van Walraven's weights, without the principal diagnosis (points).
      - name: charlson
        description: The Charlson index, with the original weights and no points for age (points).
      - {name: congestive_heart_failure, description: "Congestive heart failure."}
      - {name: cardiac_arrhythmia, description: "Cardiac arrhythmia."}
      - {name: valvular_disease, description: "Valvular disease."}
      - {name: pulmonary_circulation, description: "Pulmonary circulation disorder."}
      - {name: peripheral_vascular, description: "Peripheral vascular disease."}
      - {name: hypertension, description: "Hypertension with or without complications."}
      - {name: paralysis, description: "Hemiplegia, paraplegia or other paralysis."}
      - {name: other_neurological, description: "Other neurological disorder."}
      - {name: chronic_pulmonary, description: "Chronic pulmonary disease."}
      - {name: diabetes_uncomplicated, description: "Diabetes without complications."}
      - {name: diabetes_complicated, description: "Diabetes with complications."}
      - {name: hypothyroidism, description: "Hypothyroidism."}
      - {name: renal_failure, description: "Chronic renal failure."}
      - {name: liver_disease, description: "Liver disease."}
      - {name: peptic_ulcer, description: "Peptic ulcer without bleeding."}
      - {name: aids, description: "AIDS or HIV disease."}
      - {name: lymphoma, description: "Lymphoma or myeloma."}
      - {name: metastatic_cancer, description: "Metastatic cancer."}
      - {name: solid_tumor, description: "Solid tumour."}
      - {name: rheumatoid_arthritis, description: "Rheumatoid arthritis or collagen vascular disease."}
      - {name: coagulopathy, description: "Coagulopathy."}
      - {name: obesity, description: "Obesity."}
      - {name: weight_loss, description: "Weight loss."}
      - {name: fluid_electrolyte, description: "Fluid or electrolyte disorder."}
      - {name: blood_loss_anemia, description: "Blood loss anaemia."}
      - {name: deficiency_anemia, description: "Deficiency anaemia."}
      - {name: alcohol_abuse, description: "Alcohol abuse."}
      - {name: drug_abuse, description: "Drug abuse."}
      - {name: psychoses, description: "Psychosis."}
      - {name: depression, description: "Depression."}
      - {name: myocardial_infarction, description: "Myocardial infarction."}
      - {name: cerebrovascular_disease, description: "Cerebrovascular disease."}
      - {name: dementia, description: "Dementia."}
      - {name: rheumatic_disease, description: "Rheumatic disease."}
      - {name: ulcer_disease, description: "Peptic ulcer with or without bleeding."}
      - {name: mild_liver_disease, description: "Mild liver disease."}
      - {name: severe_liver_disease, description: "Moderate or severe liver disease."}
      - {name: diabetes_without_organ_damage, description: "Diabetes without chronic complications."}
      - {name: diabetes_with_organ_damage, description: "Diabetes with chronic complications."}
      - {name: renal_disease, description: "Renal disease."}
      - {name: malignancy, description: "Any cancer but of the skin, with lymphoma and leukaemia."}
      - {name: hematologic_malignancy, description: "Lymphoma, leukaemia or myeloma (for SAPS)."}
      - {name: cirrhosis, description: "Cirrhosis (for SAPS 3)."}
      - {name: immunosuppression, description: "Chemotherapy, radiotherapy or long-term steroids (for SAPS 3)."}
      - {name: heart_failure_class_iv, description: "Heart failure of NYHA class IV (for SAPS 3), from history only."}
