models:
  - name: challenge2019__attributes
    description: >
      One row per fact about an encounter or a stay, such as a diagnosis, from the 2019 Challenge, as the input contract
      has it.
  - name: challenge2019__encounters
    description: One row per hospital encounter, from the 2019 Challenge, as the input contract has it.
  - name: challenge2019__intervals
    description: >
      One row per dose, infusion or period of a therapy, from the 2019 Challenge, as the input contract has it.
  - name: challenge2019__observations
    description: One row per measurement or event, from the 2019 Challenge, as the input contract has it.
  - name: challenge2019__other_rows
    description: >
      One row per raw table and reason why some of its rows yield no fact, from the 2019 Challenge, as the input
      contract has it.
  - name: challenge2019__outcomes
    description: One row per stay and its outcome, from the 2019 Challenge, as the input contract has it.
  - name: challenge2019__stays
    description: One row per stay, from the 2019 Challenge, as the input contract has it.
  - name: challenge2019_records
    description: One row per patient's file, with its first and last hour and what it repeats on every row.
