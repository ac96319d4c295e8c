models:
  - name: comorbidities
    description: >
      One row per stay, from the encounter's discharge codes and the patient's stated history, so known only
      after the stay. Everything is NULL for a stay with neither.
    data_tests:
      - one_row_per: {name: comorbidities_are_unique, arguments: {key: [stay_key]}}
    columns:
      - {name: stay_key, description: "{{ doc('stay_key') }}", config: {meta: {unit: id}}}
      - {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - {name: stay_id, description: "{{ doc('stay_id') }}", config: {meta: {unit: id}}}
      - {name: elixhauser_van_walraven, description: "Elixhauser's conditions under van Walraven's weights, without the principal diagnosis.", config: {meta: {unit: points}}}
      - {name: charlson, description: "The Charlson index, with the original weights and no points for age.", config: {meta: {unit: points}}}
      - {name: congestive_heart_failure, description: "Congestive heart failure.", config: {meta: {unit: flag}}}
      - {name: cardiac_arrhythmia, description: "Cardiac arrhythmia.", config: {meta: {unit: flag}}}
      - {name: valvular_disease, description: "Valvular disease.", config: {meta: {unit: flag}}}
      - {name: pulmonary_circulation, description: "Pulmonary circulation disorder.", config: {meta: {unit: flag}}}
      - {name: peripheral_vascular, description: "Peripheral vascular disease.", config: {meta: {unit: flag}}}
      - {name: hypertension, description: "Hypertension with or without complications.", config: {meta: {unit: flag}}}
      - {name: paralysis, description: "Hemiplegia, paraplegia or other paralysis.", config: {meta: {unit: flag}}}
      - {name: other_neurological, description: "Other neurological disorder.", config: {meta: {unit: flag}}}
      - {name: chronic_pulmonary, description: "Chronic pulmonary disease.", config: {meta: {unit: flag}}}
      - {name: diabetes_uncomplicated, description: "Diabetes without complications.", config: {meta: {unit: flag}}}
      - {name: diabetes_complicated, description: "Diabetes with complications.", config: {meta: {unit: flag}}}
      - {name: hypothyroidism, description: "Hypothyroidism.", config: {meta: {unit: flag}}}
      - {name: renal_failure, description: "Chronic renal failure.", config: {meta: {unit: flag}}}
      - {name: liver_disease, description: "Liver disease.", config: {meta: {unit: flag}}}
      - {name: peptic_ulcer, description: "Peptic ulcer without bleeding.", config: {meta: {unit: flag}}}
      - {name: aids, description: "AIDS or HIV disease.", config: {meta: {unit: flag}}}
      - {name: lymphoma, description: "Lymphoma or myeloma.", config: {meta: {unit: flag}}}
      - {name: metastatic_cancer, description: "Metastatic cancer.", config: {meta: {unit: flag}}}
      - {name: solid_tumor, description: "Solid tumour.", config: {meta: {unit: flag}}}
      - {name: rheumatoid_arthritis, description: "Rheumatoid arthritis or collagen vascular disease.", config: {meta: {unit: flag}}}
      - {name: coagulopathy, description: "Coagulopathy.", config: {meta: {unit: flag}}}
      - {name: obesity, description: "Obesity.", config: {meta: {unit: flag}}}
      - {name: weight_loss, description: "Weight loss.", config: {meta: {unit: flag}}}
      - {name: fluid_electrolyte, description: "Fluid or electrolyte disorder.", config: {meta: {unit: flag}}}
      - {name: blood_loss_anemia, description: "Blood loss anaemia.", config: {meta: {unit: flag}}}
      - {name: deficiency_anemia, description: "Deficiency anaemia.", config: {meta: {unit: flag}}}
      - {name: alcohol_abuse, description: "Alcohol abuse.", config: {meta: {unit: flag}}}
      - {name: drug_abuse, description: "Drug abuse.", config: {meta: {unit: flag}}}
      - {name: psychoses, description: "Psychosis.", config: {meta: {unit: flag}}}
      - {name: depression, description: "Depression.", config: {meta: {unit: flag}}}
      - {name: myocardial_infarction, description: "Myocardial infarction.", config: {meta: {unit: flag}}}
      - {name: cerebrovascular_disease, description: "Cerebrovascular disease.", config: {meta: {unit: flag}}}
      - {name: dementia, description: "Dementia.", config: {meta: {unit: flag}}}
      - {name: rheumatic_disease, description: "Rheumatic disease.", config: {meta: {unit: flag}}}
      - {name: ulcer_disease, description: "Peptic ulcer with or without bleeding.", config: {meta: {unit: flag}}}
      - {name: mild_liver_disease, description: "Mild liver disease.", config: {meta: {unit: flag}}}
      - {name: severe_liver_disease, description: "Moderate or severe liver disease.", config: {meta: {unit: flag}}}
      - {name: diabetes_without_organ_damage, description: "Diabetes without chronic complications.", config: {meta: {unit: flag}}}
      - {name: diabetes_with_organ_damage, description: "Diabetes with chronic complications.", config: {meta: {unit: flag}}}
      - {name: renal_disease, description: "Renal disease.", config: {meta: {unit: flag}}}
      - {name: malignancy, description: "Any cancer but of the skin, with lymphoma and leukaemia.", config: {meta: {unit: flag}}}
      - {name: hematologic_malignancy, description: "Lymphoma, leukaemia or myeloma (for SAPS).", config: {meta: {unit: flag}}}
      - {name: cirrhosis, description: "Cirrhosis (for SAPS 3).", config: {meta: {unit: flag}}}
      - {name: immunosuppression, description: "Chemotherapy, radiotherapy or long-term steroids (for SAPS 3).", config: {meta: {unit: flag}}}
      - {name: heart_failure_class_iv, description: "Heart failure of NYHA class IV (for SAPS 3), from history only.", config: {meta: {unit: flag}}}
      - {name: end_stage_renal_disease, description: "End-stage renal disease, or chronic dialysis.", config: {meta: {unit: flag}}}
