models:
  - name: clif_admissions
    description: One row per row of `hospitalization`, with its patient and its hospital.
  - name: clif_breathing
    description: One row per row of `respiratory_support`, with a column for each concept that it can show.
  - name: clif_output_sources
    description: One row per source that has the table `output`.
  - name: clif_infusions
    description: One row per row of `medication_admin_continuous`, with the minute until which its rate holds.
  - name: clif__attributes
    description: One row per fact about an encounter or a stay, such as a diagnosis, from CLIF.
  - name: clif__encounters
    description: One row per hospital encounter, from CLIF.
  - name: clif__intervals
    description: One row per dose, infusion or period of a therapy, from CLIF.
  - name: clif__locations
    description: One row per period in one unit, from CLIF.
  - name: clif__microbiology
    description: One row per specimen, organism and drug tested, from CLIF.
  - name: clif__observations
    description: One row per measurement or event, from CLIF.
  - name: clif__other_rows
    description: One row per raw table and reason why some of its rows yield no fact, from CLIF.
  - name: clif__outcomes
    description: One row per encounter and its outcome, from CLIF.
  - name: clif__stays
    description: One row per stay, from CLIF.
