models:
  - name: meds_codes
    description: "One row per source and code in use: what kind of event it is, its parts, and the code to look it up by."
  - name: meds_events
    description: One row per event that has a code, with its times in minutes and what its code says.
  - name: meds_sources
    description: One row per source, with its time zone and whether it records deaths.
  - name: meds_admissions
    description: One row per admission event, with its discharge and its patient's birth, sex and death.
  - name: meds_placed_events
    description: One row per event that has a code, with the admission that it names or falls in.
  - name: meds__attributes
    description: One row per fact about an encounter or a stay, such as a diagnosis, from MEDS.
  - name: meds__encounters
    description: One row per hospital encounter, from MEDS.
  - name: meds__intervals
    description: One row per dose, infusion or period of a therapy, from MEDS.
  - name: meds__locations
    description: One row per period in one unit, from MEDS.
  - name: meds__microbiology
    description: One row per specimen, organism and drug tested, from MEDS.
  - name: meds__observations
    description: One row per measurement or event, from MEDS.
  - name: meds__other_rows
    description: One row per raw table and reason why some of its rows yield no fact, from MEDS.
  - name: meds__outcomes
    description: One row per encounter and its outcome, from MEDS.
  - name: meds__stays
    description: One row per stay, from MEDS.
