models:
  - name: treatment_entries
    description: One row per usable interval or observation of a drug or a fluid.
  - name: ingredient_map
    description: One row per source, concept, code and label in use, with its ingredient and class.
    columns:
      - name: drug_key
        data_tests: [unique]
  - name: stored_treatments
    description: One row per row of `treatments`, on the encounter's own clock.
