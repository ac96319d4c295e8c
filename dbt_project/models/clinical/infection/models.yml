models:
  - name: laboratory_rows
    description: One row per usable row of the contract's microbiology, with its words read.
  - name: treatments_given
    description: One row per antibiotic, and per vasopressor or crystalloid given, on the encounter's clock.
  - name: charted_places
    description: One row per encounter, with what its hospital records of a bundle's elements.
  - name: bundle_starts
    description: One row per suspicion of an episode and bundle, with the bundle's time zero.
  - name: bundle_antibiotics
    description: One row per start of a bundle, with its first antibiotic and the cultures before it.
  - name: bundle_resuscitation
    description: One row per start of a bundle, with its lactate, fluids and vasopressors.
