models:
  - name: mimic3__attributes
    description: >
      One row per fact about an encounter or a stay, such as a diagnosis, from MIMIC-III, as the input contract has it.
  - name: mimic3__encounters
    description: One row per hospital encounter, from MIMIC-III, as the input contract has it.
  - name: mimic3__intervals
    description: One row per dose, infusion or period of a therapy, from MIMIC-III, as the input contract has it.
  - name: mimic3__observations
    description: One row per measurement or event, from MIMIC-III, as the input contract has it.
  - name: mimic3__other_rows
    description: >
      One row per raw table and reason why some of its rows yield no fact, from MIMIC-III, as the input contract has it.
  - name: mimic3__outcomes
    description: One row per stay and its outcome, from MIMIC-III, as the input contract has it.
  - name: mimic3__stays
    description: One row per stay, from MIMIC-III, as the input contract has it.
  - name: mimic3_codes
    description: One row per item of MIMIC-III that the seeds list, with its concept.
  - name: mimic3__locations
    description: One row per period in one unit, from MIMIC-III, as the input contract has it.
  - name: mimic3__microbiology
    description: One row per specimen, organism and drug tested, from MIMIC-III, as the input contract has it.
