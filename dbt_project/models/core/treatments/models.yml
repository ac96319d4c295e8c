models:
  - name: treatment_entries
    description: One row per usable interval or observation of a drug or a fluid.
  - name: ingredient_map
    description: One row per source, concept, code and label in use, with its ingredient and class.
    data_tests:
      - one_row_per: {name: drug_keys_are_unique, arguments: {key: [drug_key]}}
  - name: stored_treatments
    description: One row per row of `treatments`, on the encounter's own clock.
