models:
  - name: angus
    description: One row per stay and code by which it meets the definition of severe sepsis of Angus 2001.
  - name: antibiotic_starts
    description: One row per definition, stay and antibiotic that can begin a suspicion of infection.
  - name: antibiotics
    description: One row per stay and antibiotic order or dose.
  - name: clinical_sepsis
    description: One row per stay and clinical definition of sepsis, with the label from its earliest episode.
  - name: coded_sepsis
    description: One row per stay and definition of sepsis that rests on diagnosis codes or on the source's own label.
  - name: cultures
    description: One row per stay and culture or screening swab taken.
  - name: doubtful_rows
    description: One row per stay and source row that may show an antibiotic or a culture, and cannot be counted as one.
  - name: doubtful_suspicions
    description: One row per definition, stay and doubtful row that would begin a suspicion, were it counted.
  - name: sepsis_diagnoses
    description: One row per stay, definition and diagnosis code that meets it.
  - name: sepsis_episodes
    description: One row per definition, stay and suspected infection, with the first organ failure in its window.
  - name: septic_shock
    description: One row per stay and time at which a vasopressor runs within 6 hours of a lactate above 2 mmol/L.
  - name: suspected_infections
    description: >
      One row per definition, stay and time at which a culture and an antibiotic together show a suspicion of infection.
  - name: stay_intervals
    description: One row per stay and usable interval of its encounter, in minutes from the start of the stay.
