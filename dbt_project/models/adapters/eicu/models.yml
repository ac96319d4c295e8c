models:
  - name: eicu__attributes
    description: >
      One row per fact about an encounter or a stay, such as a diagnosis, from eICU, as the input contract has it.
  - name: eicu__encounters
    description: One row per hospital encounter, from eICU, as the input contract has it.
  - name: eicu__intervals
    description: One row per dose, infusion or period of a therapy, from eICU, as the input contract has it.
  - name: eicu__observations
    description: One row per measurement or event, from eICU, as the input contract has it.
  - name: eicu__other_rows
    description: >
      One row per raw table and reason why some of its rows yield no fact, from eICU, as the input contract has it.
  - name: eicu__outcomes
    description: One row per stay and its outcome, from eICU, as the input contract has it.
  - name: eicu__stays
    description: One row per stay, from eICU, as the input contract has it.
  - name: eicu_diagnosis_codes
    description: One row per code in each distinct list of diagnosis codes, with whether it is ICD-9 or ICD-10.
  - name: eicu_flowsheet
    description: One row per cell of the intake and output flowsheet, with what its label means.
  - name: eicu__locations
    description: One row per period in one unit, from eICU, as the input contract has it.
  - name: eicu__microbiology
    description: One row per specimen, organism and drug tested, from eICU, as the input contract has it.
