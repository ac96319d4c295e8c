models:
  - name: stg_mimic4__admissions
    description: One row per hospital admission, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__chartevents
    description: One row per value charted at the bedside, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__diagnoses_icd
    description: One row per diagnosis code of an admission, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__icustays
    description: One row per ICU stay, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__inputevents
    description: One row per period of an input, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__labevents
    description: One row per laboratory result, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__microbiologyevents
    description: One row per specimen, organism and antibiotic tested, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__outputevents
    description: One row per measured output, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__patients
    description: One row per patient, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__as_needed_doses
    description: One row per dose that `emar` records as given, of an order that is only as needed.
  - name: stg_mimic4__pharmacy
    description: One row per pharmacy order, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__prescriptions
    description: One row per drug prescribed, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__procedureevents
    description: One row per procedure in the ICU, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__procedures_icd
    description: One row per procedure code of an admission, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__renumbered_labs
    description: >
      One row per laboratory id on which the release's dictionary and the seeds disagree, with the code to use for it.
  - name: stg_mimic4__services
    description: One row per transfer to a clinical service, as MIMIC-IV has it, renamed and cast.
  - name: stg_mimic4__transfers
    description: One row per period in one unit, and per discharge.
