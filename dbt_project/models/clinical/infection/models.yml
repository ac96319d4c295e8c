models:
  - name: laboratory_rows
    description: One row per usable row of the contract's microbiology, with its words read.
  - name: treatments_given
    description: One row per antibiotic, and per vasopressor or crystalloid given, on the encounter's clock.
  - name: charting_evidence
    description: One row per encounter and kind of entry that shows how its hospital charts.
  - name: site_charting
    description: One row per hospital, with what it records of cultures and of a bundle's elements.
  - name: charted_places
    description: One row per encounter, with what its hospital records of a bundle's elements.
  - name: bundle_starts
    description: One row per suspicion of an episode and bundle, with the bundle's time zero.
  - name: bundle_antibiotics
    description: One row per start of a bundle, with its first antibiotic and the cultures before it.
  - name: bundle_resuscitation
    description: One row per start of a bundle, with its lactate, fluids and vasopressors.
