models:
  - name: events__attributes
    description: >
      One row per fact about an encounter or a stay, such as a diagnosis, from a hospital's own tables, as the input
      contract has it.
  - name: events__encounters
    description: One row per hospital encounter, from a hospital's own tables, as the input contract has it.
  - name: events__intervals
    description: >
      One row per dose, infusion or period of a therapy, from a hospital's own tables, as the input contract has it.
  - name: events__locations
    description: One row per period in one unit, from a hospital's own tables, as the input contract has it.
  - name: events__microbiology
    description: >
      One row per specimen, organism and drug tested, from a hospital's own tables, as the input contract has it.
  - name: events__observations
    description: One row per measurement or event, from a hospital's own tables, as the input contract has it.
  - name: events__other_rows
    description: >
      One row per raw table and reason why some of its rows yield no fact, from a hospital's own tables, as the input
      contract has it.
  - name: events__outcomes
    description: One row per stay and its outcome, from a hospital's own tables, as the input contract has it.
  - name: events__stays
    description: One row per stay, from a hospital's own tables, as the input contract has it.
  - name: events_codes
    description: >
      One row per source and code: the user's own codes, and each concept's name.
