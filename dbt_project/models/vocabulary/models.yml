models:
  - name: all_concepts
    description: One row per concept, whether bundled or the user's own.
  - name: all_drug_names
    description: One row per pattern of a drug's name, whether bundled or the user's own.
  - name: all_sepsis_codes
    description: One row per definition and code prefix, whether bundled or the user's own.
  - name: all_sepsis_definitions
    description: One row per definition of sepsis, whether bundled or the user's own.
  - name: all_units
    description: One row per concept and other unit, whether bundled or the user's own.
  - name: all_ingredients
    description: One row per pattern that names an ingredient, bundled or a user's own.
