models:
  - name: mimic4__attributes
    description: >
      One row per fact about an encounter or a stay, such as a diagnosis, from MIMIC-IV, as the input contract has it.
  - name: mimic4__encounters
    description: One row per hospital encounter, from MIMIC-IV, as the input contract has it.
  - name: mimic4__intervals
    description: One row per dose, infusion or period of a therapy, from MIMIC-IV, as the input contract has it.
  - name: mimic4__observations
    description: One row per measurement or event, from MIMIC-IV, as the input contract has it.
  - name: mimic4__other_rows
    description: >
      One row per raw table and reason why some of its rows yield no fact, from MIMIC-IV, as the input contract has it.
  - name: mimic4__outcomes
    description: One row per stay and its outcome, from MIMIC-IV, as the input contract has it.
  - name: mimic4__stays
    description: One row per stay, from MIMIC-IV, as the input contract has it.
  - name: mimic4_codes
    description: One row per item of MIMIC-IV that the seeds list, with its concept.
  - name: mimic4__locations
    description: One row per period in one unit, from MIMIC-IV, as the input contract has it.
  - name: mimic4__microbiology
    description: One row per specimen, organism and drug tested, from MIMIC-IV, as the input contract has it.
