seeds:
  - name: conditions
    description: >
      Chronic conditions, with their weights in the van Walraven (2009) and Charlson (1987) scores.
      A blank weight means that the score does not have the condition.
    config:
      column_types: {van_walraven: integer, charlson: integer}
    data_tests:
      - one_row_per: {name: conditions_are_unique, arguments: {key: [condition]}}
    columns:
      - name: outranked_by
        description: The graver form, beside which this one earns no points.

  - name: condition_codes
    description: >
      The enhanced ICD-9-CM and the ICD-10 codes of Quan 2005, as ranges of prefixes with no dot, and the
      neuroendocrine cancers and lymphomas that were given codes later. The
      conditions that only SAPS uses have this project's codes. A `history` row says that one condition
      in a patient's history implies another.
    config:
      column_types: &prefixes {first_prefix: string, last_prefix: string}

  - name: angus_codes
    description: >
      The ICD-9-CM codes of Angus 2001, with the explicit codes that came later. The ICD-10 rows are this
      project's translation, which has not been validated.
    config:
      column_types: *prefixes

  - name: saps3_points
    description: The points of those SAPS 3 items that are named, not measured (Moreno 2005).
