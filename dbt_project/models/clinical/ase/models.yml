models:
  - name: ase_admissions
    description: One row per adult's admission, with its calendar days and how it ended, for the CDC's Adult Sepsis Event.
  - name: ase_infections
    description: One row per admission and day on which a run of qualifying antimicrobial days begins.
  - name: ase_criteria
    description: One row per admission, day with a blood culture and organ that failed within two days of it.
  - name: ase_labels
    description: One row per stay or admission, with its verdict by the Adult Sepsis Event.
