models:
  - name: registry__attributes
    description: >
      One row per fact about an encounter or a stay, such as a diagnosis, from the registries, as the input contract has
      it.
  - name: registry__encounters
    description: One row per hospital encounter, from the registries, as the input contract has it.
  - name: registry__intervals
    description: One row per dose, infusion or period of a therapy, from the registries, as the input contract has it.
  - name: registry__observations
    description: One row per measurement or event, from the registries, as the input contract has it.
  - name: registry__other_rows
    description: >
      One row per raw table and reason why some of its rows yield no fact, from the registries, as the input contract
      has it.
  - name: registry__outcomes
    description: One row per stay and its outcome, from the registries, as the input contract has it.
  - name: registry__stays
    description: One row per stay, from the registries, as the input contract has it.
