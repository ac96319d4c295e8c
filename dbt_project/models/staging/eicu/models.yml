models:
  - name: stg_eicu__admissiondx
    description: One row per admission diagnosis, as eICU has it, renamed and cast.
  - name: stg_eicu__apachepatientresult
    description: One row per stay and version of APACHE, as eICU has it, renamed and cast.
  - name: stg_eicu__careplangeneral
    description: One row per entry in a care plan, as eICU has it, renamed and cast.
  - name: stg_eicu__diagnosis
    description: One row per diagnosis entered, as eICU has it, renamed and cast.
  - name: stg_eicu__hospital
    description: One row per hospital, as eICU has it, renamed and cast.
  - name: stg_eicu__infusiondrug
    description: One row per charting of an infusion, as eICU has it, renamed and cast.
  - name: stg_eicu__intakeoutput
    description: One row per charted intake or output, as eICU has it, renamed and cast.
  - name: stg_eicu__lab
    description: One row per laboratory result, as eICU has it, renamed and cast.
  - name: stg_eicu__medication
    description: One row per medication order, as eICU has it, renamed and cast.
  - name: stg_eicu__microlab
    description: One row per culture, organism and antibiotic tested, as eICU has it, renamed and cast.
  - name: stg_eicu__nursecharting
    description: One row per value that a nurse charted, as eICU has it, renamed and cast.
  - name: stg_eicu__pasthistory
    description: One row per entry in a past history, as eICU has it, renamed and cast.
  - name: stg_eicu__patient
    description: One row per unit stay, as eICU has it, renamed and cast.
  - name: stg_eicu__physicalexam
    description: One row per finding of an examination, as eICU has it, renamed and cast.
  - name: stg_eicu__respiratorycare
    description: One row per record of respiratory care, as eICU has it, renamed and cast.
  - name: stg_eicu__respiratorycharting
    description: One row per respiratory value charted, as eICU has it, renamed and cast.
  - name: stg_eicu__treatment
    description: One row per treatment entered, as eICU has it, renamed and cast.
  - name: stg_eicu__vitalaperiodic
    description: One row per reading of the cuff, as eICU has it, renamed and cast.
  - name: stg_eicu__vitalperiodic
    description: One row per five minutes of the bedside monitor, as eICU has it, renamed and cast.
