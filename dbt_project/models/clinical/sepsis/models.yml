models:
  - name: angus
    description: One row per stay and code by which it meets the definition of severe sepsis of Angus 2001.
  - name: antibiotic_starts
    description: One row per definition, timeline and antibiotic that can begin a suspicion of infection.
  - name: antibiotics
    description: One row per timeline and antibiotic order or dose.
  - name: clinical_sepsis
    description: One row per timeline and clinical definition of sepsis, with the label from its earliest episode.
  - name: coded_sepsis
    description: One row per stay and definition of sepsis that rests on diagnosis codes or on the source's own label.
  - name: culture_draws
    description: One row per timeline and culture or screening swab taken.
  - name: doubtful_rows
    description: One row per timeline and source row that may show an antibiotic or a culture, and cannot be counted as one.
  - name: doubtful_suspicions
    description: One row per definition, timeline and doubtful row that would begin a suspicion, were it counted.
  - name: sepsis_diagnoses
    description: One row per stay, definition and diagnosis code that meets it.
  - name: judged_suspicions
    description: One row per definition, timeline and suspected infection, with the first organ failure in its window.
  - name: septic_shock
    description: One row per timeline and time at which a vasopressor runs within 6 hours of a lactate above 2 mmol/L.
  - name: suspected_infections
    description: >
      One row per definition, timeline and time at which a culture and an antibiotic together show a suspicion of infection.
  - name: timeline_intervals
    description: One row per timeline and usable interval of its encounter, in minutes from the start of the timeline.
  - name: sepsis_timelines
    description: >
      One row per timeline, which is a stay or a whole admission, with what the definitions need to know of it.
  - name: admission_sofa
    description: One row per admission with a suspected infection and hour near it, with SOFA as it happened.
  - name: clinical_episodes
    description: One row per admission, clinical definition and episode of sepsis.
  - name: stored_evidence
    description: One row per fact behind a stay's labels.
