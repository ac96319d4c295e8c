models:
  - name: stg_mimic3__admissions
    description: One row per hospital admission, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__chartevents
    description: One row per value charted at the bedside, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__diagnoses_icd
    description: One row per diagnosis code of an admission, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__icustays
    description: One row per ICU stay, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__inputevents_cv
    description: One row per charting of an input in CareVue, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__inputevents_mv
    description: One row per period of an input in MetaVision, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__labevents
    description: One row per laboratory result, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__microbiologyevents
    description: One row per specimen, organism and antibiotic tested, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__outputevents
    description: One row per measured output, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__patients
    description: One row per patient, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__prescriptions
    description: One row per drug prescribed, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__procedureevents_mv
    description: One row per procedure in MetaVision, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__procedures_icd
    description: One row per procedure code of an admission, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__services
    description: One row per transfer to a clinical service, as MIMIC-III has it, renamed and cast.
  - name: stg_mimic3__transfers
    description: One row per period in one unit, and per discharge.
