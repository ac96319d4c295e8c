models:
  - name: registry_features
    description: One row per registry and feature that its manifest declares. A category has a feature for each level.
  - name: registry_patients
    description: One row per registry patient.
  - name: registry_rules
    description: One row per registry and eligibility step, or per level that the step names.
  - name: registry_values
    description: One row per registry patient and usable cell. A concept is in its own unit.
